package recordings

import (
	"bytes"

	"github.com/bep/imagemeta"
)

// A focal length for 35 mm film outside these is a fisheye's, which is no pinhole, or a placeholder such as 65535.
const shortestFocalMM, longestFocalMM = 10, 1200

// readEXIF returns a still's rotation and focal length. Like any viewer, it takes a picture with unreadable EXIF as
// upright; its focal length is then 0.
func readEXIF(data []byte, format imagemeta.ImageFormat) (rotationDegrees uint32, focalMM float32) {
	const orientation, focalLength = "Orientation", "FocalLengthIn35mmFormat"
	numbers := map[string]uint16{}
	_, _ = imagemeta.Decode(imagemeta.Options{
		R: bytes.NewReader(data), ImageFormat: format, Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return tag.Tag == orientation && tag.Namespace == "IFD0" || tag.Tag == focalLength
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			if _, repeated := numbers[tag.Tag]; !repeated {
				numbers[tag.Tag], _ = tag.Value.(uint16)
			}
			return nil
		},
	})
	if mm := numbers[focalLength]; mm >= shortestFocalMM && mm <= longestFocalMM {
		focalMM = float32(mm)
	}
	// Mirroring changes no count.
	return map[uint16]uint32{3: 180, 4: 180, 5: 90, 6: 90, 7: 270, 8: 270}[numbers[orientation]], focalMM
}
