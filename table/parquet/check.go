package parquet

import (
	"bufio"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/mixden/mixden/table"
)

const saveAgain = "save it again with the writer's defaults"

// check refuses a file that is unsupported or unpacks too far, before any row is read.
// It reads every page's header, because the library allocates whatever a header asks for.
func check(file *parquet.File, fields []field) error {
	pages := pageCounter{limit: table.MaxUnpacked(file.Size()), stream: bufio.NewReader(nil)}
	for _, group := range file.Metadata().RowGroups {
		for _, f := range fields {
			chunk := &group.Columns[f.index]
			if err := checkSupported(chunk); err != nil {
				return err
			}
			if err := pages.add(file, &chunk.MetaData); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkSupported(chunk *format.ColumnChunk) error {
	if chunk.FilePath != "" {
		return table.Unsupported("a summary of other Parquet files", "name their folder")
	}
	switch codec := chunk.MetaData.Codec; codec {
	case format.Uncompressed, format.Snappy, format.Gzip, format.Brotli, format.Zstd, format.Lz4Raw:
	case format.Lz4:
		return table.Unsupported("Hadoop's LZ4 compression", saveAgain)
	case format.LZO:
		return table.Unsupported("LZO compression", saveAgain)
	default:
		return table.Unsupported(fmt.Sprintf("Parquet's compression number %d", codec), saveAgain)
	}
	for _, encoding := range chunk.MetaData.Encoding {
		if encoding > format.ByteStreamSplit {
			return table.Unsupported(fmt.Sprintf("Parquet's encoding number %d", encoding), saveAgain)
		}
	}
	return nil
}

// A pageCounter adds up what the pages of a file unpack to.
type pageCounter struct {
	limit        int64
	bytes, cells int64
	stream       *bufio.Reader
}

func (p *pageCounter) add(file io.ReaderAt, chunk *format.ColumnMetaData) error {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		start = chunk.DictionaryPageOffset
	}
	p.stream.Reset(io.NewSectionReader(file, start, chunk.TotalCompressedSize))
	decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(p.stream))
	for _, err := p.stream.Peek(1); err == nil; _, err = p.stream.Peek(1) {
		var page format.PageHeader
		if err := decoder.Decode(&page); err != nil {
			return damaged(err)
		}
		if _, err := p.stream.Discard(int(page.CompressedPageSize)); err != nil {
			return damaged(err)
		}
		p.bytes += int64(max(page.UncompressedPageSize, page.DictionaryPageHeader.V.NumValues, 0))
		p.cells += int64(max(page.DataPageHeader.V.NumValues, page.DataPageHeaderV2.V.NumValues, 0))
		if max(p.bytes, p.cells) > p.limit {
			return fmt.Errorf("the file unpacks to over %d bytes or cells, the limit for its size; "+
				"if it is genuine, save it as CSV", p.limit)
		}
	}
	return nil
}
