"""From results to the document model: words, tables and charts."""
