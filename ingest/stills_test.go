package ingest

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"slices"
	"strings"
	"testing"

	"bushel/schemas"
)

// photo returns a JPEG whose width tells it from others, with an EXIF orientation.
func photo(t *testing.T, width int, orientation byte) []byte {
	var plain bytes.Buffer
	if err := jpeg.Encode(&plain, image.NewGray(image.Rect(0, 0, width, 8)), nil); err != nil {
		t.Fatal(err)
	}
	exif := slices.Concat([]byte("\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"), []byte{orientation}, make([]byte, 6))
	return slices.Concat(plain.Bytes()[:2], exif, plain.Bytes()[2:])
}

func TestStillsGoInNaturalOrder(t *testing.T) {
	folder := t.TempDir()
	names := []string{"img1.jpg", "IMG2.JPG", "img3.jpeg", "img9.jpg", "img10.jpg", "IMG11.jpg", "img100.jpg"}
	for i, name := range names {
		fileOf(t, folder, name, photo(t, 8+i, 1))
	}
	for _, name := range []string{"._img1.jpg", ".hidden.jpg", "notes.txt"} {
		fileOf(t, folder, name, []byte("no picture"))
	}
	segments := segmentsOf(t, folder)
	if shape(segments) != "5 2" || damageOf(segments) != "" {
		t.Fatalf("shape %q with damage %q", shape(segments), damageOf(segments))
	}
	for _, s := range segments {
		for _, p := range s.Packets {
			if !bytes.Equal(p.Data, photo(t, 8+int(p.Frame), 1)) {
				t.Errorf("frame %d is not %s", p.Frame, names[p.Frame])
			}
		}
	}
}

func TestStillsMayDifferInFormatAndRotationOrBeBroken(t *testing.T) {
	folder := t.TempDir()
	var drawing bytes.Buffer
	if err := png.Encode(&drawing, image.NewGray(image.Rect(0, 0, 16, 8))); err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{
		"1.jpg": photo(t, 16, 6), "2.jpg": photo(t, 16, 3), "3.jpg": nil, "4.jpg": photo(t, 16, 8), "5.jpg": drawing.Bytes(),
	} {
		fileOf(t, folder, name, data)
	}
	segments := segmentsOf(t, folder)
	var rotations []uint32
	for _, s := range segments {
		rotations = append(rotations, s.RotationDegrees)
	}
	if !slices.Equal(rotations, []uint32{90, 180, 270, 0}) || segments[3].Codec != schemas.Codec_CODEC_PNG {
		t.Fatalf("rotations %v, ending in %v", rotations, outline(segments[len(segments)-1]))
	}
	if !strings.Contains(damageOf(segments), "3.jpg") || len(pixelsOf(t, segments)) != 4*16*8 {
		t.Errorf("damage %q, or the others do not decode", damageOf(segments))
	}
}
