"""The Explore page: any slice of banner activity, read from the smallest roll-ups that can give it."""
