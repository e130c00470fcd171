package arrow

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/mixden/mixden/table"
	"github.com/mixden/mixden/table/internal/arrowmeta"
)

// decodeFile reads the messages that a file's footer lists, as one stream. Only the
// footer can be relied on: Polars writes no valid stream before it, and DataFusion pads one.
func decodeFile(b *table.Builder, file io.ReaderAt, size int64, _ table.Options) error {
	footer, err := readFooter(file, size)
	if err != nil {
		return damaged(err)
	}
	messages := []io.Reader{framed(footer.Schema)}
	left := size
	for _, block := range slices.Concat(footer.Dictionaries, footer.Batches) {
		if block.Offset < 0 || block.Size <= 0 || block.Size > left || block.Offset > size-block.Size {
			return damaged(errors.New("its footer lists more than it holds"))
		}
		left -= block.Size
		messages = append(messages, io.NewSectionReader(file, block.Offset, block.Size))
	}
	batches, err := addStream(b, io.MultiReader(messages...))
	if err == nil && batches != len(footer.Batches) {
		return damaged(fmt.Errorf("it has %d of the %d batches in its footer", batches, len(footer.Batches)))
	}
	return err
}

// readFooter reads the end of a file: the footer, its length, and the magic once more.
func readFooter(file io.ReaderAt, size int64) (arrowmeta.Footer, error) {
	const endSize = 4 + int64(len(fileMagic))
	var end [endSize]byte
	if _, err := file.ReadAt(end[:], max(size-endSize, 0)); err != nil && !errors.Is(err, io.EOF) {
		return arrowmeta.Footer{}, err
	}
	length := int64(binary.LittleEndian.Uint32(end[:]))
	if string(end[4:]) != fileMagic || length > min(size-endSize, maxHeadBytes) {
		return arrowmeta.Footer{}, errors.New("it has no footer")
	}
	buffer := make([]byte, length)
	if _, err := file.ReadAt(buffer, size-endSize-length); err != nil {
		return arrowmeta.Footer{}, err
	}
	return arrowmeta.ReadFooter(buffer)
}
