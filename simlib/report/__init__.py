"""Shows results to people: in the terminal, as HTML and as CSV. Read terminal.py or html.py first."""
