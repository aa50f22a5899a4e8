"""The one renderer: names are bound to what they read, and a wording is compiled and then filled."""
