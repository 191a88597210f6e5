"""What tells an operator whether all is well: `status`, alerts and the Data health page."""
