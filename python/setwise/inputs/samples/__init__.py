"""What is said of samples: sheets, labels, contrasts and designs."""
