package caseharden.api;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/**
 * HTTP/1.1 to one server, with one connection kept open. The JDK 8's client cannot send PATCH, and repeats requests by
 * itself. This one follows no redirect, so it never reaches another server.
 */
final class Http {
    private static final int LONGEST_LINE = 1 << 16;
    private static final int MOST_HEADERS = 200;

    final URI base;

    private Socket socket;
    private InputStream in;

    Http(URI base) {
        this.base = base;
    }

    static final class Reply {
        int status;
        /** Each a name in lower case, and a value. */
        final List<String[]> headers = new ArrayList<>();

        final ByteArrayOutputStream body = new ByteArrayOutputStream();
        /** Whether the body went on past the limit. */
        boolean isCut;

        String header(String name) {
            return headers.stream().filter(it -> it[0].equals(name)).map(it -> it[1]).findFirst().orElse("");
        }
    }

    /** {@code target} starts at the server's root. {@code body} may be null. */
    Reply send(String method, String target, List<?> headers, String body, int millis, int mostBytes)
            throws IOException {
        byte[] request = request(method, target, headers, body);
        try {
            if (socket == null || !isAnswered(request, millis)) {
                connect(millis);
                socket.getOutputStream().write(request);
            }
            return read(method, mostBytes, System.nanoTime() + millis * 1_000_000L);
        } catch (IOException | NumberFormatException error) {
            close();
            throw error instanceof IOException ? (IOException) error : new ProtocolException("the reply is not HTTP");
        }
    }

    /** False if the server had closed the connection that was kept. */
    private boolean isAnswered(byte[] request, int millis) throws SocketTimeoutException {
        try {
            socket.setSoTimeout(millis);
            socket.getOutputStream().write(request);
            in.mark(1);
            boolean hasBegun = in.read() >= 0;
            in.reset();
            return hasBegun;
        } catch (SocketTimeoutException late) {
            throw late;
        } catch (IOException closed) {
            return false;
        }
    }

    private byte[] request(String method, String target, List<?> headers, String body) throws IOException {
        StringBuilder head = new StringBuilder(method + " " + target + " HTTP/1.1\r\n");
        head.append("Host: ").append(base.getRawAuthority()).append("\r\n");
        for (Object header : headers) {
            head.append(((List<?>) header).get(0)).append(": ").append(((List<?>) header).get(1)).append("\r\n");
        }
        byte[] content = (body == null ? "" : body).getBytes(StandardCharsets.UTF_8);
        if (body != null || !method.equals("GET")) {
            head.append("Content-Length: ").append(content.length).append("\r\n");
        }
        ByteArrayOutputStream request = new ByteArrayOutputStream();
        request.write(head.append("\r\n").toString().getBytes(StandardCharsets.ISO_8859_1));
        request.write(content);
        return request.toByteArray();
    }

    void connect(int millis) throws IOException {
        close();
        boolean isSecure = base.getScheme().equals("https");
        int port = base.getPort() > 0 ? base.getPort() : isSecure ? 443 : 80;
        socket = new Socket();
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(millis);
        socket.connect(new InetSocketAddress(base.getHost(), port), millis);
        if (isSecure) {
            SSLSocketFactory factory = (SSLSocketFactory) SSLSocketFactory.getDefault();
            SSLSocket secure = (SSLSocket) factory.createSocket(socket, base.getHost(), port, true);
            SSLParameters parameters = secure.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            secure.setSSLParameters(parameters);
            socket = secure;
        }
        in = new BufferedInputStream(socket.getInputStream());
    }

    void close() throws IOException {
        if (socket != null) {
            socket.close();
            socket = null;
        }
    }

    private Reply read(String method, int mostBytes, long deadline) throws IOException {
        Reply reply = new Reply();
        String[] status = line().split(" ");
        if (status.length < 2 || !status[0].startsWith("HTTP/")) {
            throw new ProtocolException("the reply is not HTTP");
        }
        reply.status = Integer.parseInt(status[1]);
        for (String line = line(); !line.isEmpty(); line = line()) {
            int colon = line.indexOf(':');
            if (colon < 0 || reply.headers.size() == MOST_HEADERS) {
                throw new ProtocolException("the reply's headers are broken");
            }
            String name = line.substring(0, colon).toLowerCase(Locale.ROOT);
            reply.headers.add(new String[] {name, line.substring(colon + 1).trim()});
        }
        if (reply.status / 100 == 1) {
            return read(method, mostBytes, deadline);
        }
        boolean hasABody = !method.equals("HEAD") && reply.status != 204 && reply.status != 304;
        boolean lasts = !reply.header("connection").equalsIgnoreCase("close") && !status[0].endsWith("1.0");
        if (hasABody && reply.header("transfer-encoding").equalsIgnoreCase("chunked")) {
            readChunks(reply, mostBytes, deadline);
        } else if (hasABody && !reply.header("content-length").isEmpty()) {
            copy(Long.parseLong(reply.header("content-length")), reply, mostBytes, deadline);
        } else if (hasABody) {
            copy(Long.MAX_VALUE, reply, mostBytes, deadline);
            lasts = false;
        }
        if (!lasts || reply.isCut) {
            close();
        }
        return reply;
    }

    private void readChunks(Reply reply, int mostBytes, long deadline) throws IOException {
        try {
            while (!reply.isCut) {
                long size = Long.parseLong(line().split(";")[0].trim(), 16);
                copy(size, reply, mostBytes, deadline);
                if (!reply.isCut && line().isEmpty() && size == 0) {
                    return;
                }
            }
        } catch (EOFException | NumberFormatException brokenOff) {
            reply.isCut = true;
        }
    }

    /** A stream of events never ends, so time cuts a body as size does. */
    private void copy(long count, Reply reply, int mostBytes, long deadline) throws IOException {
        byte[] buffer = new byte[8192];
        for (long left = count; left > 0 && !reply.isCut; ) {
            int got = in.read(buffer, 0, (int) Math.min(left, buffer.length));
            if (got < 0) {
                reply.isCut = count != Long.MAX_VALUE;
                return;
            }
            reply.body.write(buffer, 0, got);
            left -= got;
            reply.isCut = reply.body.size() > mostBytes || System.nanoTime() > deadline;
        }
    }

    private String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0 || line.length() > LONGEST_LINE) {
                throw new EOFException("the server closed the connection");
            }
            line.append((char) next);
        }
        return line.toString().trim();
    }
}
