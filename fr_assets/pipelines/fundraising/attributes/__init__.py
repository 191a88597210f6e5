"""What banners are made of, such as their colour or appeal, from a spreadsheet that people keep by hand."""
