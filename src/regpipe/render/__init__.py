"""From the document model to PDF, HTML, DOCX and images."""
