"""The assertion that a report means, where its code only prints."""
