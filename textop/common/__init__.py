"""What any layer may use: threads, progress, generators and safe output."""
