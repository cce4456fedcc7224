"""A checked report as a page, a workbook or a sheet."""
