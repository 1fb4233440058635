"""What the slides say, and the PowerPoint file of them."""
