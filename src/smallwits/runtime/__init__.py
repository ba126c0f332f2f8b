"""What any computation here needs: compiling, random seeds, threads, memory and progress."""
