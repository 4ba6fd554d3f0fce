# One flat, bounded argument of an option.

string name
string kind  # number, word or text
string doc
float64 least  # of a number
float64 most   # of a number, or the characters of a text
string[] choices  # of a word
