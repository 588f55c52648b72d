package table

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// Align lines up rows of tab-separated cells for a terminal.
func Align(rows []string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, strings.Join(rows, "\n"))
	columns.Flush()
	return text.String()
}
