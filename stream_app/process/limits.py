"""Sizes past which an event is refused. Together they bound the size of a stored case."""

MAX_RECORD_BYTES = 256 * 1024
MAX_NESTING = 256
MAX_NAME_LENGTH = 512  # case ids, activities and event ids
MAX_ATTRIBUTES = 200
MAX_ATTRIBUTE_LENGTH = 1024
MAX_NUMBER = 1e30  # features are 32-bit floats
MAX_ACTIVITIES_PER_CASE = 1000
MAX_HORIZON = 16
