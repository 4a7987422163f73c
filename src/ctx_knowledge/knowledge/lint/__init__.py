"""What can be wrong with pages, judged from their own text.

tree        every finding of a root and its themes: the errors and the warnings
errors      states in which an entry could be lost, hidden or mistaken for another
warnings    nothing is at risk yet, but a page is too big or may not say what was meant
damage      text that keeps a file from being read whole
inbox       files in the inbox that hold no entry, or something besides
duplicates  entries that exist more than once
cuts        headings that may not be where one entry ends and the next begins
"""
