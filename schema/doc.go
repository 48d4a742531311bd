// Package schema reads key catalogues, and walks a syntax tree beside one for validation,
// completion and hover.
//
// A catalogue is a text file that people edit. Each line is one entry, indented by two spaces
// under the entry that it belongs to. Its description follows " | " and is Markdown.
//
//	# A comment. The line with a dot describes the file itself.
//	. table agent="Claude Code" | What the file is for.
//	mode string default=ask +sandbox | A key: its name, its type, then attributes.
//	  = ask alias=prompt | An allowed value.
//	  = yolo retired=refused use=ask | Advice for a retired value.
//	roots [string!] +path | An array of non-empty strings.
//	env {string} +secret | A table with any keys, whose values are strings.
//	files table closed
//	  depth integer min=1 max=10
//	  * @access +key:path | Any other key.
//	  ? readOnly use=depth | A hint: a name that people invent, with advice.
//	hooks [table]
//	  type string required
//	    = command
//	    = http
//	  (type=command)
//	    command string required +command | A key that exists only in this case.
//	@access string | A definition, which may stand anywhere at the left margin.
//	  = read
//	  = write
//
// A name or an attribute's value that holds a space, or a name that starts with one of
// . * - = ? ( @ #, is written in double quotes.
//
// # Types
//
// The types are string, integer, number, bool, null, table, array and any; [T] is an array of T,
// {T} a table whose every member is a T, and @name a definition. A trailing ! means not empty.
// Alternatives are joined by | without spaces, and the value's kind chooses among them: under
// "string|table" the = lines describe the string and the key lines the table.
//
// The lines and attributes of an entry of type [T] or {T} describe T. To describe the parts
// separately, write "array" with a line "- T" below it, or "table" with a line "* T".
// An entry of type @name takes the definition's description, attributes and lines, and may add
// its own, which win. A table with no lines below it has no known keys; write {any} for a table
// that is not checked.
//
// # Attributes
//
//	default=V        the value that applies when the key is absent
//	required         the key must be present
//	alias=A,B        other spellings of this key or value, accepted silently
//	min=N max=N      inclusive bounds of a number; above=N is an exclusive lower bound
//	maxlen=N         the most characters of a string
//	maxitems=N       the most elements of an array, or keys of a table
//	pattern=RE       a regular expression that a string must match, with expect="words for it"
//	open             the = lines are suggestions, and any other string is valid too
//	closed           an unknown key in this table makes the agent refuse the file
//	unknown          on a * line: such a key is unknown to the agent, yet its type is checked
//	lenient          the agent drops a bad value at or below this key, and loads the rest
//	retired=EFFECT   refused, ignored or works; the description is then the advice
//	use=NAME         what replaces a retired key, a retired value or a hint, with the same meaning:
//	                 a value, a dotted key beside this one, or /a.dotted.key from the top
//	agent=NAME       on the dot line: who reads the file, for messages
//	javascript       on the dot line: the file is JSON in which 1.0 and 1e3 are integers
//	                 (other JSON takes the tag +json, so that messages speak of objects)
//	+TAG             a free tag, read with [Node.Has]
//
// [Check] finds the slips that Parse lets pass; call it from a test of every catalogue.
// The tags that the walker, completion and hover know are the Tag constants. A tag that starts with "key:"
// speaks of the key of a * line or of a {T}, and not of its value.
package schema
