"""The methods under comparison, each declared once. Importable without torch."""
