package syntax

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// unescape decodes the escape at the start of s. The size is 0 if it is not a valid one.
func unescape(lang Language, s string) (r rune, size int) {
	switch c := byteAt(s, 1); {
	case c == '"' || c == '\\' || c == '/' && lang == JSON:
		return rune(c), 2
	case isOneOf(c, "bfnrt") || c == 'e' && lang == TOML:
		return rune("\b\f\n\r\t\x1b"[strings.IndexByte("bfnrte", c)]), 2
	case c == 'u' && lang == JSON:
		return unescapeUTF16(s)
	case isOneOf(c, "xuU") && lang == TOML:
		if r, size = hexEscape(s, 2<<strings.IndexByte("xuU", c)); utf8.ValidRune(r) {
			return r, size
		}
	}
	return 0, 0
}

func hexEscape(s string, digits int) (r rune, size int) {
	if len(s) < 2+digits {
		return 0, 0
	}
	code, err := strconv.ParseUint(s[2:2+digits], 16, 31)
	if err != nil {
		return 0, 0
	}
	return rune(code), 2 + digits
}

// unescapeUTF16 accepts half a surrogate pair, as JavaScript does.
func unescapeUTF16(s string) (r rune, size int) {
	if r, size = hexEscape(s, 4); !utf16.IsSurrogate(r) {
		return r, size
	}
	if strings.HasPrefix(s[size:], `\u`) {
		low, _ := hexEscape(s[size:], 4)
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 2 * size
		}
	}
	return utf8.RuneError, size
}

// piece is a run of a string's content: plain text, or one escape.
type piece struct {
	written, meaning string
}

func (p piece) isEscape() bool { return p.written[0] == '\\' }

// isBadEscape is true of a backslash that starts no escape. It stands for itself.
func (p piece) isBadEscape() bool { return p.written == `\` }

// pieces splits the content of a double-quoted string.
func pieces(lang Language, content string) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for offset := 0; offset < len(content); {
			next := firstPiece(lang, content[offset:])
			if !yield(next) {
				return
			}
			offset += len(next.written)
		}
	}
}

func firstPiece(lang Language, s string) piece {
	if s[0] != '\\' {
		plain, _, _ := strings.Cut(s, `\`)
		return piece{written: plain, meaning: plain}
	}
	if r, size := unescape(lang, s); size > 0 {
		return piece{written: s[:size], meaning: string(r)}
	}
	if after := blanksEnd(s, 1); lang == TOML && after < len(s) && isLineEnd(s[after]) {
		return piece{written: s[:len(s)-len(strings.TrimLeft(s[1:], " \t\r\n"))]} // joins two lines
	}
	return piece{written: `\`, meaning: `\`}
}

// decode resolves the escapes of content, and reports whether all were valid.
func decode(lang Language, content string) (decoded string, valid bool) {
	if !strings.Contains(content, `\`) {
		return content, true
	}
	var out strings.Builder
	out.Grow(len(content))
	valid = true
	for p := range pieces(lang, content) {
		out.WriteString(p.meaning)
		valid = valid && !p.isBadEscape()
	}
	return out.String(), valid
}

// asPath reads content as someone who typed a Windows path meant it: a backslash is a
// separator. Pairs count as one, except for the pair that starts a network path.
func asPath(content string) string {
	path := strings.ReplaceAll(content, `\\`, `\`)
	if strings.HasPrefix(content, `\\`) && !strings.HasPrefix(path, `\\`) {
		return `\` + path
	}
	return path
}

// EscapedPath notices a Windows path whose backslashes happen to form valid escapes, such as
// "C:\temp\new", which holds a tab and a line break. It takes the span of a key or a string,
// and returns the path that was meant.
func (d *Document) EscapedPath(where text.Span) (meant string, ok bool) {
	written := where.Of(d.Source)
	if len(written) < 2 || written[0] != '"' || !strings.Contains(written, `\`) {
		return "", false
	}
	content := strings.Trim(written, `"`)
	if !startsLikeWindowsPath(content) {
		return "", false
	}
	for p := range pieces(d.Language, content) {
		if p.isEscape() && !p.isBadEscape() && p.meaning != "" && p.meaning[0] < ' ' {
			return asPath(content), true
		}
	}
	return "", false
}

// startsLikeWindowsPath also looks inside a rule such as Read(C:\temp).
func startsLikeWindowsPath(s string) bool {
	head, _, _ := strings.Cut(s, `\`)
	if open := strings.IndexByte(head, '('); open >= 0 {
		head, s = head[open+1:], s[open+1:]
	}
	drive := len(head) == 2 && isLetter(head[0]) && head[1] == ':'
	variable := len(head) > 2 && head[0] == '%' && head[len(head)-1] == '%'
	return drive || variable || head == "." || head == ".." || head == "~" || strings.HasPrefix(s, `\\`)
}
