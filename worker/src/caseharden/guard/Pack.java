package caseharden.guard;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** A file of named blocks: a count, then each name and its bytes, each preceded by its length. */
public final class Pack {
    private Pack() {}

    /** One block. Names may repeat. */
    public static final class Entry {
        public final String name;
        public final byte[] bytes;

        public Entry(String name, byte[] bytes) {
            this.name = name;
            this.bytes = bytes;
        }
    }

    public static byte[] write(List<Entry> entries) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream pack = new DataOutputStream(bytes);
        pack.writeInt(entries.size());
        for (Entry entry : entries) {
            for (byte[] block : new byte[][] {entry.name.getBytes(StandardCharsets.UTF_8), entry.bytes}) {
                pack.writeInt(block.length);
                pack.write(block);
            }
        }
        return bytes.toByteArray();
    }

    static List<Entry> read(String path) throws IOException {
        ByteBuffer pack;
        try (RandomAccessFile file = new RandomAccessFile(path, "r")) {
            pack = ByteBuffer.allocate((int) file.length());
            file.readFully(pack.array());
        }
        List<Entry> entries = new ArrayList<>();
        for (int left = pack.getInt(); left > 0; left--) {
            entries.add(new Entry(new String(block(pack), StandardCharsets.UTF_8), block(pack)));
        }
        return entries;
    }

    private static byte[] block(ByteBuffer pack) {
        byte[] block = new byte[pack.getInt()];
        pack.get(block);
        return block;
    }
}
