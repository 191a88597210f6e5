"""Values as text for people and spreadsheets."""
