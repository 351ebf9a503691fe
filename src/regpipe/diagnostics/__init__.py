"""A model's assumptions, and the influence of its cases."""
