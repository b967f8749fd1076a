package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// table is text in rows. A column holds numbers if it comes after the first
// Names columns and before the last Remarks.
type table struct {
	Title, Caption string
	Header         []string
	Rows           [][]string
	Names, Remarks int
}

// Numeric reports whether a column is set to the right.
func (t table) Numeric(column int) bool {
	return column >= t.Names && column < len(t.Header)-t.Remarks
}

func (t *table) add(cells ...string) { t.Rows = append(t.Rows, cells) }

// trimmed returns the table without the columns that are empty in every row.
func (t table) trimmed() table {
	for column := range slices.Backward(t.Header) {
		if slices.ContainsFunc(t.Rows, func(row []string) bool { return row[column] != "" }) {
			continue
		}
		if column < t.Names {
			t.Names--
		} else if !t.Numeric(column) {
			t.Remarks--
		}
		t.Header = slices.Delete(t.Header, column, column+1)
		for i, row := range t.Rows {
			t.Rows[i] = slices.Delete(row, column, column+1)
		}
	}
	return t
}

// Exports holds the table's files, by extension.
func (t table) Exports() map[string]string {
	return map[string]string{"md": t.markdown(), "tex": t.latex()}
}

// The last three pairs keep GitHub from making links of plain text.
var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", `\<`, ">", `\>`,
	"|", `\|`, "~", `\~`, "&", `\&`, "$", `\$`, "#", `\#`, "@", `\@`, "://", `\://`, "www.", `www\.`,
)

func (t table) markdown() string {
	var out strings.Builder
	row := func(cells []string) { fmt.Fprintf(&out, "| %s |\n", join(cells, markdownEscapes, " | ")) }
	row(t.Header)
	fmt.Fprintf(&out, "|%s\n", t.alignments(" --- |", " ---: |"))
	for _, cells := range t.Rows {
		row(cells)
	}
	if t.Caption != "" {
		fmt.Fprintf(&out, "\n%s\n", markdownEscapes.Replace(printable(t.Caption)))
	}
	return out.String()
}

// A row's first [ or * would be an argument of the \\ before it, and two hyphens a dash.
var latexEscapes = strings.NewReplacer(
	`\`, `\textbackslash{}`, "{", `\{`, "}", `\}`, "$", `\$`, "&", `\&`, "#", `\#`, "%", `\%`, "_", `\_`,
	"^", `\textasciicircum{}`, "~", `\textasciitilde{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
	"`", `\textasciigrave{}`, "[", "{[}", "*", "{*}", "--", "-{}-{}",
	"†", `\dag{}`, "±", `$\pm$`, "−", "$-$", "µ", `$\mu$`, "ε", `$\varepsilon$`, "×", `$\times$`,
)

// latex needs no package. The caption is set under the rows, since it explains their marks.
func (t table) latex() string {
	var out strings.Builder
	row := func(cells []string) { fmt.Fprintf(&out, "%s \\\\\n", join(cells, latexEscapes, " & ")) }
	fmt.Fprintf(&out, "\\begin{tabular}{%s}\n\\hline\n", t.alignments("l", "r"))
	row(t.Header)
	out.WriteString("\\hline\n")
	for _, cells := range t.Rows {
		row(cells)
	}
	out.WriteString("\\hline\n\\end{tabular}\n")
	if t.Caption != "" {
		fmt.Fprintf(&out, "\n{\\footnotesize %s\\par}\n", latexEscapes.Replace(printable(t.Caption)))
	}
	return out.String()
}

func (t table) alignments(left, right string) string {
	var out strings.Builder
	for column := range t.Header {
		if t.Numeric(column) {
			out.WriteString(right)
		} else {
			out.WriteString(left)
		}
	}
	return out.String()
}

func join(cells []string, escapes *strings.Replacer, separator string) string {
	escaped := make([]string, len(cells))
	for i, cell := range cells {
		escaped[i] = escapes.Replace(printable(cell))
	}
	return strings.Join(escaped, separator)
}

// printable makes one line of a user's text, without the characters that XML
// forbids or that would reorder the text around it.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Noncharacter_Code_Point):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
