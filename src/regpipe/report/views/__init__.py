"""What each template is shown. The template a/b.j2 gets the `View` that `build` in a/b.py makes."""
