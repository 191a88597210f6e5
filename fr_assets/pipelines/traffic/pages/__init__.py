"""The public traffic pages."""
