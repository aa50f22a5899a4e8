"""What is stored: replies by the names of their requests, and the record of each run."""
