package table

import (
	"bytes"
	"slices"
)

// The separator is chosen on the table's start: this much text, and of that this many rows.
const (
	sampleBytes = 64 << 10
	sampleRows  = 50
)

// separatorOf chooses the separator that sets free the most numbers, then the one that splits the most rows.
func separatorOf(sample []byte) rune {
	best, bestScore := ',', []int{0, 0}
	for _, separator := range "\t;,| " {
		records := newRecords(bytes.NewReader(sample), separator)
		var numbers, split int
		for range sampleRows {
			row, err := nextRow(records)
			if err != nil || len(row.Cells) < 2 {
				continue
			}
			// A heading of two words, or a number and its unit, is one cell.
			if later, _ := (Row{Cells: row.Cells[1:]}).numbers(); separator != ' ' || later > 0 {
				split++
			}
			// Names and notes hold spaces too, so spaces must explain the whole row.
			if n, filled := row.numbers(); separator != ' ' || n == filled {
				numbers += n
			}
		}
		if separator == ' ' && bestScore[1] > 0 {
			split = 0
		}
		if score := []int{numbers, split}; slices.Compare(score, bestScore) > 0 {
			best, bestScore = separator, score
		}
	}
	return best
}
