package dev.trellis.files.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.trellis.event.UserError;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;

/** Tells from a file's start whether it is CSV, JSON Lines, or a format that is not read. */
final class FileFormat {
    private static final int SAMPLE_CHARACTERS = 1 << 16;
    private static final int SIGNATURE_BYTES = 10;

    /** The first bytes of each. A control character must follow PAR1, which could also be the name of a column. */
    private static final Map<String, String> OTHER_FORMATS = Map.of(
            "PAR1[\\x00-\\x08\\x0E-\\x1F]", "a Parquet file; export it as CSV or JSON Lines",
            "ARROW1\\x00", "an Arrow or Feather file; export it as CSV or JSON Lines",
            "PK\\x03\\x04", "a zip archive or a workbook such as .xlsx; unpack it, or save the sheet as CSV",
            "\\xD0\\xCF\\x11\\xE0", "an Excel .xls workbook; save the sheet as CSV",
            "\\x28\\xB5\\x2F\\xFD|\\xFD7zXZ|BZh\\d1AY&SY", "packed with zstd, xz or bzip2; unpack it, or use gzip");

    private FileFormat() {}

    static RowSource open(InputStream stream, Charset encoding, Headers headers) throws IOException {
        PushbackInputStream in = new PushbackInputStream(stream, SIGNATURE_BYTES);
        refuseOtherFormats(in);
        BOMInputStream bytes = BOMInputStream.builder()
                .setInputStream(in)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        Charset charset = bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : encoding;
        BoundedLines lines = new BoundedLines(new InputStreamReader(bytes, charset.newDecoder()));
        BufferedReader text = new BufferedReader(lines);
        CharBuffer start = CharBuffer.allocate(SAMPLE_CHARACTERS);
        text.mark(SAMPLE_CHARACTERS + 1);
        start.limit(IOUtils.read(text, start.array()));
        text.reset();
        String opening = start.toString().stripLeading();
        if (opening.indexOf('\0') >= 0) {
            throw new UserError("this is not " + charset
                    + " text. Save it as CSV, or name its encoding, as in --encoding utf-16le");
        }
        if (opening.matches("(?s)\\[\\s*\\{.*")) {
            throw new UserError("this is one JSON array, but events come as JSON Lines, an object on each line");
        }
        return opening.startsWith("{") || opening.isEmpty()
                ? new JsonRows(text, lines::isCut)
                : new CsvRows(text, start.toString(), headers, lines::isCut);
    }

    private static void refuseOtherFormats(PushbackInputStream in) throws IOException {
        byte[] start = in.readNBytes(SIGNATURE_BYTES);
        in.unread(start);
        OTHER_FORMATS.forEach((signature, format) -> {
            if (Pattern.compile(signature)
                    .matcher(new String(start, ISO_8859_1))
                    .lookingAt()) {
                throw new UserError("this is " + format);
            }
        });
    }
}
