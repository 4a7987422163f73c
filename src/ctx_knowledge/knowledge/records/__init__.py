"""The one reader of other people's records: decision records, rule files, memory files and logs.

`reading.py` cuts a file into records, and `record.py` words each as an entry. Sources and `import` both use them.
specs/records.md says what is read.
"""
