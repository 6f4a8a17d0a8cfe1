"""Sizes past which a file is refused."""

MAX_FILE_BYTES = 2 * 1024**3  # after decompression
MAX_COLUMNS = 1_000
MAX_CELLS = 200_000_000  # rows times columns, which is what takes memory
MAX_CELL_LENGTH = 131_072  # the csv module's own limit
MAX_ROW_LENGTH = 1024**2  # a CSV row, a JSON line or an XML tag
MAX_REJECTED_ROWS = 1_000_000  # each is kept, to be listed
MAX_XML_NESTING = 32
