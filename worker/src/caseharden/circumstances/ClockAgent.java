package caseharden.circumstances;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;

/**
 * Makes the project and its libraries read our clock. The system's is a native method that cannot be replaced, so each
 * class's reference to it is pointed at ours instead, which changes nothing but the constant pool.
 */
public final class ClockAgent implements ClassFileTransformer {
    static final String CLOCK = "caseharden/runtime/Clock";

    private static final int POOL_COUNT = 8;
    private static final int MOST_CONSTANTS = 0xffff;
    private static final int UTF8 = 1;
    private static final int LONG = 5;
    private static final int DOUBLE = 6;
    private static final int CLASS = 7;
    private static final int METHOD = 10;
    /** By tag, the bytes that follow it. A text's own come on top. */
    private static final int[] SIZES = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private ClockAgent() {}

    public static void premain(String options, Instrumentation instrumentation) {
        instrumentation.addTransformer(new ClockAgent());
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        return loader == null || name != null && name.startsWith("caseharden/") ? null : withOurClock(bytes);
    }

    /** Null if the class does not read the clock. */
    private static byte[] withOurClock(byte[] bytes) {
        ByteBuffer file = ByteBuffer.wrap(bytes.clone());
        int count = file.getChar(POOL_COUNT);
        int[] starts = new int[count];
        int end = POOL_COUNT + 2;
        for (int index = 1; index < count; index++) {
            int tag = file.get(end);
            starts[index] = end + 1;
            end += 1 + SIZES[tag] + (tag == UTF8 ? file.getChar(end + 1) : 0);
            index += tag == LONG || tag == DOUBLE ? 1 : 0;
        }
        boolean readsTheClock = false;
        for (int start : starts) {
            if (start > 0
                    && file.get(start - 1) == METHOD
                    && nameAt(file, starts, start + 2).equals("currentTimeMillis")
                    && nameAt(file, starts, start).equals("java/lang/System")) {
                file.putChar(start, (char) (count + 1));
                readsTheClock = true;
            }
        }
        return readsTheClock && count + 2 <= MOST_CONSTANTS ? withClockConstant(file, count, end) : null;
    }

    /** The name of the class or member whose constant is referred to at this offset. */
    private static String nameAt(ByteBuffer file, int[] starts, int offset) {
        int text = starts[file.getChar(starts[file.getChar(offset)])];
        return new String(file.array(), text + 2, file.getChar(text), StandardCharsets.ISO_8859_1);
    }

    private static byte[] withClockConstant(ByteBuffer file, int count, int poolEnd) {
        file.putChar(POOL_COUNT, (char) (count + 2));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.write(file.array(), 0, poolEnd);
            out.writeByte(UTF8);
            out.writeUTF(CLOCK);
            out.writeByte(CLASS);
            out.writeShort(count);
            out.write(file.array(), poolEnd, file.capacity() - poolEnd);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return bytes.toByteArray();
    }
}
