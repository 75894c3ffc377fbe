"""What shapes are built with: values, places in memory and the function being written."""
