package nal

import (
	"bytes"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bushel/internal/testkit"
	"bushel/schemas"
)

func encode(t testing.TB, name, arguments string) []byte {
	path := filepath.Join(t.TempDir(), name)
	testkit.FFmpeg(t, append(strings.Fields("-f lavfi -i testsrc2=s=162x1090 -frames:v 1 "+arguments), path)...)
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTheSizeIsReadInEveryProfile(t *testing.T) {
	const x265 = "-preset ultrafast -x265-params log-level=none:"
	for _, c := range []struct {
		codec           schemas.Codec
		name, arguments string
	}{
		{schemas.Codec_CODEC_H264, "a.h264", "-profile:v baseline -slices 69"},
		{schemas.Codec_CODEC_H264, "a.h264", "-pix_fmt yuv422p10le -x264-params cqm=jvt:nal-hrd=vbr:vbv-maxrate=900:vbv-bufsize=900"},
		{schemas.Codec_CODEC_H265, "a.hevc", x265 + "scaling-list=default:hrd=1:vbv-maxrate=900:vbv-bufsize=900"},
		{schemas.Codec_CODEC_H265, "a.hevc", "-pix_fmt yuv422p10le " + x265 + "temporal-layers=3"},
	} {
		picture := NewParser(c.codec).Parse(Split(encode(t, c.name, c.arguments)))
		if picture == nil {
			t.Fatalf("%s: no picture", c.arguments)
		}
		if picture.Size != image.Pt(162, 1090) || !picture.Key || !picture.IDR {
			t.Errorf("%s: size %v, key %v, IDR %v", c.arguments, picture.Size, picture.Key, picture.IDR)
		}
	}
}

func TestAPictureIsTheSameHoweverItsUnitsAreSpread(t *testing.T) {
	units := Split(encode(t, "a.h264", ""))
	want := NewParser(schemas.Codec_CODEC_H264).Parse(units)
	parser := NewParser(schemas.Codec_CODEC_H264)
	var got *Picture
	for _, unit := range units {
		got = parser.Parse([][]byte{{9, 0xf0}, unit, {12, 0xff, 0x80}})
	}
	if got == nil || !bytes.Equal(got.Data, want.Data) {
		t.Error("separate packets, delimiters or filler changed the picture")
	}
}

func TestSplitSized(t *testing.T) {
	units, whole := SplitSized([]byte{0, 2, 7, 7, 0, 5, 8, 0, 0, 1, 9, 0, 3, 5}, 2)
	if whole || !slices.EqualFunc(units, [][]byte{{7, 7}, {8}, {9}}, bytes.Equal) {
		t.Errorf("got %v, whole: %v", units, whole)
	}
}

// FuzzParser needs any picture that a parser gives to be one that a fresh parser reads alike.
func FuzzParser(f *testing.F) {
	f.Add(encode(f, "a.h264", "-s 16x16"), false)
	f.Add(encode(f, "a.hevc", "-s 16x16 -x265-params log-level=none:info=0"), true)
	f.Fuzz(func(t *testing.T, data []byte, h265 bool) {
		codec := schemas.Codec_CODEC_H264
		if h265 {
			codec = schemas.Codec_CODEC_H265
		}
		sized, _ := SplitSized(data, 1)
		for _, units := range [][][]byte{Split(data), sized} {
			if first := NewParser(codec).Parse(units); first != nil {
				if again := NewParser(codec).Parse(Split(first.Standalone())); again == nil || again.Key != first.Key {
					t.Fatalf("%x is read as %+v", first.Standalone(), again)
				}
			}
		}
	})
}
