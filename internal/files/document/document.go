// Package document opens the text, XML and zip files that users bring, within a limit of size.
package document

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"slices"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadFile gives a file to a reader, and names it in any error.
func ReadFile[T any](path string, read func(io.Reader) (T, error)) (result T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	if result, err = read(file); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return result, err
}

// ReadAll reads r to its end, and refuses more than limitBytes.
func ReadAll(r io.Reader, limitBytes int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limitBytes+1))
	if err == nil && int64(len(data)) > limitBytes {
		return nil, fmt.Errorf("larger than the limit of %d MiB", limitBytes>>20)
	}
	return data, err
}

// Text reads r as UTF-8, or as its byte-order mark says.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Decode gives text as UTF-8. Without a byte-order mark it may be that, or Windows-1252 as Excel saves it.
func Decode(data []byte) []byte {
	// The library judges by the first kilobyte, less its last letter, and ASCII tells it nothing.
	telling := bytes.TrimLeftFunc(data, func(r rune) bool { return r < utf8.RuneSelf })
	encoding, _, _ := charset.DetermineEncoding(slices.Concat(telling[:min(len(telling), 1024)], []byte("\n")), "")
	text, _, _ := transform.Bytes(unicode.BOMOverride(encoding.NewDecoder()), data) // what cannot be decoded is replaced
	return text
}

// XML decodes r in the encoding that it declares.
func XML(r io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(Text(r))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if _, name := charset.Lookup(label); name == "utf-16le" || name == "utf-16be" {
			return input, nil // Text has decoded it, or the declaration could not have been read
		}
		return charset.NewReaderLabel(label, input)
	}
	return decoder
}

// IsZip reports whether data starts like a zip archive, as KMZ and XLSX files do.
func IsZip(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04"))
}
