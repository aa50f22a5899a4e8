"""What a file asks: its wordings and cases by number, and which of them to send."""
