package sourcetest

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"slices"
	"strings"
	"testing"

	"bushel/ingest/recordings"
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
		t.Fatalf("rotations %v, ending in %v", rotations, headerOf(segments[len(segments)-1]))
	}
	if !strings.Contains(damageOf(segments), "3.jpg") || len(pixelsOf(t, segments)) != 4*16*8 {
		t.Errorf("damage %q, or the others do not decode", damageOf(segments))
	}
}

// photoThrough returns a JPEG on its side, whose EXIF has a focal length for 35 mm film.
func photoThrough(t *testing.T, focalMM uint16) []byte {
	const orientation, exifPointer, focalLength, short, long = 0x0112, 0x8769, 0xa405, 3, 4
	tiff, err := binary.Append([]byte("Exif\x00\x00MM"), binary.BigEndian, []uint16{
		42, 0, 8,
		2, orientation, short, 0, 1, 6, 0, exifPointer, long, 0, 1, 0, 38, 0, 0,
		1, focalLength, short, 0, 1, focalMM, 0, 0, 0,
	})
	var plain bytes.Buffer
	if err := errors.Join(err, jpeg.Encode(&plain, image.NewGray(image.Rect(0, 0, 16, 8)), nil)); err != nil {
		t.Fatal(err)
	}
	return slices.Concat(plain.Bytes()[:2], []byte{0xff, 0xe1, 0, byte(2 + len(tiff))}, tiff, plain.Bytes()[2:])
}

func TestEachStillCarriesItsFocalLengthIfThatIsPlausible(t *testing.T) {
	folder := t.TempDir()
	for i, data := range [][]byte{
		photoThrough(t, 24), photoThrough(t, 162), photo(t, 16, 6), photoThrough(t, 0), photoThrough(t, 4), photoThrough(t, 65535),
	} {
		fileOf(t, folder, fmt.Sprint(i, ".jpg"), data)
	}
	var got []float32
	for _, segment := range segmentsOf(t, folder) {
		if segment.RotationDegrees != 90 {
			t.Errorf("segment %d is turned by %d degrees", segment.Number, segment.RotationDegrees)
		}
		for _, packet := range segment.Packets {
			got = append(got, packet.FocalMm)
		}
	}
	if want := []float32{24, 162, 0, 0, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAFocalLengthIsNoPartOfTheFingerprint(t *testing.T) {
	folder, data := t.TempDir(), photoThrough(t, 24)
	fileOf(t, folder, "1.jpg", data)
	recording, err := recordings.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	// Archives know their recordings by this: the rotation, the frame, the length and the file.
	want := fmt.Sprintf("%x", sha256.Sum256(slices.Concat(fmt.Appendln(nil, 90, 0, len(data)), data)))
	if got, err := recording.Fingerprint(t.Context(), nil); got != want || err != nil {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
}
