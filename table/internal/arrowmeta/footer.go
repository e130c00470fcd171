package arrowmeta

import flatbuffers "github.com/google/flatbuffers/go"

// A Footer is the index at the end of an Arrow file.
type Footer struct {
	// Schema is the head of the message that a stream of the file's rows would start with.
	Schema       []byte
	Dictionaries []Block
	Batches      []Block
}

// A Block is the place of one message in a file.
type Block struct{ Offset, Size int64 }

// ReadFooter decodes a footer. Its schema and its blocks have still to be checked.
func ReadFooter(buffer []byte) (Footer, error) {
	var f Footer
	err := guarded(func() error {
		footer := root(buffer)
		f.Schema = schemaHead(footer)
		f.Dictionaries = blocks(footer, footerDictionaries)
		f.Batches = blocks(footer, footerBatches)
		return nil
	})
	return f, err
}

// schemaHead builds a message around a copy of the whole footer, with the schema in
// it as its header. Offsets are relative, so those within the copy still hold.
func schemaHead(footer *flatbuffers.Table) []byte {
	const fields, lengthSize = 5, 4
	index := func(slot int) int { return slot/2 - 2 }
	b := flatbuffers.NewBuilder(len(footer.Bytes) + 64)
	copied := b.CreateByteVector(footer.Bytes) - lengthSize // a builder counts back from the end
	b.StartObject(fields)
	b.PrependInt16Slot(index(messageVersion), footer.GetInt16Slot(footerVersion, 0), 0)
	b.PrependByteSlot(index(messageKind), schemaMessage, 0)
	b.PrependUOffsetTSlot(index(messageHeader), copied-child(footer, footerSchema).Pos, 0)
	b.Finish(b.EndObject())
	return b.FinishedBytes()
}

func blocks(footer *flatbuffers.Table, slot flatbuffers.VOffsetT) []Block {
	const blockSize, headSizeAt, bodySizeAt = 24, 8, 16
	n, start := vector(footer, slot)
	var blocks []Block
	for rest := footer.Bytes[start:]; len(blocks) < n; rest = rest[blockSize:] {
		size := int64(flatbuffers.GetInt32(rest[headSizeAt:])) + flatbuffers.GetInt64(rest[bodySizeAt:])
		blocks = append(blocks, Block{flatbuffers.GetInt64(rest), size})
	}
	return blocks
}
