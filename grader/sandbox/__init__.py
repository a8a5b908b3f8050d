"""What bounds a student process. These modules load inside it, so they import very little."""
