package table

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxBytes is the size of the largest table: about 25 million MOTChallenge rows.
	MaxBytes = 1 << 30
	// MaxRowBytes is the size of the longest row, give or take a buffer.
	MaxRowBytes = 1 << 20
)

var (
	errTooLarge = fmt.Errorf("larger than the limit of %d MiB for a table", MaxBytes>>20)
	errLongRow  = fmt.Errorf("a row is longer than the limit of %d MiB; is a quotation mark left open?", MaxRowBytes>>20)
	errNotText  = errors.New("not a text file; save it as CSV")
)

// text reads UTF-8 whose lines end in \n, within the limits. It repeats its first error.
type text struct {
	source          io.Reader
	bytes, rowBytes int
	afterCR         bool
	err             error
}

func newText(r io.Reader) *text {
	t := &text{source: transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))}
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > MaxBytes {
			t.err = errTooLarge
		}
	}
	return t
}

func (t *text) Read(p []byte) (int, error) {
	if t.err != nil {
		return 0, t.err
	}
	var n int
	n, t.err = t.source.Read(p)
	kept := p[:0]
	for _, c := range p[:n] {
		switch {
		case c == 0:
			t.err = errNotText
			return 0, t.err
		case c == '\r':
			kept = append(kept, '\n')
		case c != '\n' || !t.afterCR:
			kept = append(kept, c)
		}
		t.afterCR = c == '\r'
	}
	if t.bytes += n; t.bytes > MaxBytes {
		t.err = errTooLarge
	}
	if t.rowBytes += n; t.rowBytes > MaxRowBytes {
		t.err = errLongRow
	}
	return len(kept), t.err
}
