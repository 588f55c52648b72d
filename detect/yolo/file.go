package yolo

import (
	"errors"
	"fmt"
	"os"

	"google.golang.org/protobuf/encoding/protowire"

	"bushel/detect/inference"
	"bushel/models"
)

// maxModelBytes is twice the largest YOLO.
const maxModelBytes = 1 << 30

// ErrOneClass says that classes were chosen, and no model.
var ErrOneClass = errors.New("the shipped detector has only one class")

// ModelFile names a detector. The zero value is the shipped one.
type ModelFile struct {
	Path string
	// Classes are the model's classes that are fruit: names or numbers between commas, or "all". Empty finds the apples.
	Classes string
}

// Read returns a detector's bytes, or those of the shipped one that suits the runtime. The choice of classes goes into
// their metadata, so that one hash pins both.
func (file ModelFile) Read(runtime *inference.Runtime) ([]byte, error) {
	switch {
	case file.Path == "" && file.Classes != "":
		return nil, ErrOneClass
	case file.Path == "" && runtime.Batched:
		return models.Scout, nil
	case file.Path == "":
		return models.ScoutInt8, nil
	}
	if info, err := os.Stat(file.Path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxModelBytes) {
		return nil, fmt.Errorf("%s is not one ONNX file of at most %d MB", file.Path, maxModelBytes>>20)
	}
	onnx, err := os.ReadFile(file.Path)
	if err != nil || file.Classes == "" {
		return onnx, err
	}
	return withMetadata(onnx, classKey, file.Classes), nil
}

// withMetadata sets a key. Protobuf merges what is appended to a message, and the last entry for a key wins.
func withMetadata(onnx []byte, key, value string) []byte {
	const metadataProps = 14 // of ModelProto
	entry := protowire.AppendString(protowire.AppendTag(nil, 1, protowire.BytesType), key)
	entry = protowire.AppendString(protowire.AppendTag(entry, 2, protowire.BytesType), value)
	return protowire.AppendBytes(protowire.AppendTag(onnx, metadataProps, protowire.BytesType), entry)
}
