package dev.trellis.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.event.UserError;
import dev.trellis.graph.Bitmap;
import java.awt.image.BufferedImage;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.ZipException;
import javax.imageio.IIOException;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;

/** Reads and writes black-and-white pictures as PBM and PNG. */
public final class Images {
    private static final int MOST_PIXELS = 25_000_000;
    private static final int MIDDLE_GREY = 128;

    private Images() {}

    /** Reads a PBM, plain or raw, or a PNG, in which whatever is darker than middle grey is black. */
    public static Bitmap read(InputStream stream, String name) throws IOException {
        BufferedInputStream in = new BufferedInputStream(stream);
        in.mark(2);
        String magic = new String(in.readNBytes(2), StandardCharsets.ISO_8859_1);
        if (magic.equals("P1") || magic.equals("P4")) {
            return pbm(in, magic.equals("P4"), name);
        }
        if (!magic.equals("\u0089P")) {
            throw new UserError(name + ": this is neither a PBM (P1 or P4) nor a PNG image");
        }
        in.reset();
        return png(in, name);
    }

    private static Bitmap blank(long width, long height, String name) {
        if (width < 1 || height < 1 || width * height > MOST_PIXELS) {
            throw new UserError(name + ": the image is " + width + " by " + height + "; it may have 1 to " + MOST_PIXELS
                    + " pixels");
        }
        return new Bitmap((int) width, (int) height, new byte[(int) (width * height)]);
    }

    private static Bitmap pbm(InputStream in, boolean raw, String name) throws IOException {
        Bitmap picture = blank(dimension(in, name), dimension(in, name), name);
        int bits = 0;
        for (int i = 0; i < picture.pixels().length; i++) {
            int column = i % picture.width();
            bits = !raw ? significant(in) : column % Byte.SIZE == 0 ? in.read() : bits;
            if (bits < 0 || (!raw && bits != '0' && bits != '1')) {
                throw new UserError(name + ": row " + (i / picture.width() + 1) + " of " + picture.height()
                        + (bits < 0 ? " is cut short" : " has something other than 0 and 1"));
            }
            picture.pixels()[i] = (byte) ((bits >> (raw ? Byte.SIZE - 1 - column % Byte.SIZE : 0) & 1) * 2 - 1);
        }
        return picture;
    }

    /** The next byte that is neither white space nor in a comment. */
    private static int significant(InputStream in) throws IOException {
        int c = in.read();
        for (boolean comment = false; c >= 0 && (comment || c == '#' || c <= ' '); c = in.read()) {
            comment = c == '#' || (comment && c != '\n' && c != '\r');
        }
        return c;
    }

    /** A number, and the one character of white space that ends it. */
    private static long dimension(InputStream in, String name) throws IOException {
        long value = 0;
        int c = significant(in);
        for (; c >= '0' && c <= '9' && value < Integer.MAX_VALUE / 10; c = in.read()) {
            value = value * 10 + c - '0';
        }
        if (c == '#') {
            while (c >= 0 && c != '\n' && c != '\r') {
                c = in.read();
            }
        }
        if (c < 0 || c > ' ') {
            throw new UserError(name + ": the PBM header needs a width and a height");
        }
        return value;
    }

    private static Bitmap png(InputStream in, String name) throws IOException {
        ImageReader reader = ImageIO.getImageReadersByFormatName("png").next();
        try (ImageInputStream stream = new MemoryCacheImageInputStream(in)) {
            reader.setInput(stream, true, true);
            Bitmap picture = blank(reader.getWidth(0), reader.getHeight(0), name);
            BufferedImage image = reader.read(0);
            for (int i = 0; i < picture.pixels().length; i++) {
                picture.pixels()[i] =
                        (byte) (lightness(image, i % picture.width(), i / picture.width()) < MIDDLE_GREY ? 1 : -1);
            }
            return picture;
        } catch (IIOException e) {
            throw e.getCause() instanceof ZipException packing ? packing : e;
        } finally {
            reader.dispose();
        }
    }

    /** From 0 to 255, as seen on white paper. */
    private static int lightness(BufferedImage image, int x, int y) {
        int colour = image.getRGB(x, y);
        // Java takes grey samples to be linear light, and would brighten them on the way to RGB.
        int grey = image.getColorModel().getNumColorComponents() == 1
                ? image.getRaster().getSample(x, y, 0) >> (image.getColorModel().getComponentSize(0) - Byte.SIZE)
                : (299 * (colour >> 16 & 255) + 587 * (colour >> 8 & 255) + 114 * (colour & 255)) / 1000;
        return 255 - (255 - grey) * (colour >>> 24) / 255;
    }

    public static byte[] toPng(Bitmap picture) {
        BufferedImage image = new BufferedImage(picture.width(), picture.height(), BufferedImage.TYPE_BYTE_BINARY);
        for (int i = 0; i < picture.pixels().length; i++) {
            image.getRaster().setSample(i % picture.width(), i / picture.width(), 0, picture.pixels()[i] > 0 ? 0 : 1);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            ImageIO.write(image, "png", bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Raw PBM. */
    public static byte[] toPbm(Bitmap picture) {
        byte[] header = ("P4\n" + picture.width() + " " + picture.height() + "\n").getBytes(UTF_8);
        int rowBytes = (picture.width() + Byte.SIZE - 1) / Byte.SIZE;
        byte[] bytes = Arrays.copyOf(header, header.length + rowBytes * picture.height());
        for (int i = 0; i < picture.pixels().length; i++) {
            int column = i % picture.width();
            bytes[header.length + i / picture.width() * rowBytes + column / Byte.SIZE] |=
                    (byte) (picture.pixels()[i] > 0 ? 0x80 >> (column % Byte.SIZE) : 0);
        }
        return bytes;
    }
}
