package caseharden.patcher;

import caseharden.guard.FileGuard;
import caseharden.guard.NetworkGuard;
import caseharden.guard.ProcessGuard;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** Every method of the JDK that is guarded: the last in Java on each way to a file, a process or a socket. */
final class Hooks {
    private static final String PATH = "Ljava/nio/file/Path;";
    private static final String SOCKET_ADDRESS = "Ljava/net/SocketAddress;";
    private static final String INET_ADDRESS = "Ljava/net/InetAddress;";

    final List<Hook> all = new ArrayList<>();
    /** The private fields that the guard reads by reflection, each after the class that has it. */
    final List<String[]> fields = new ArrayList<>();

    private Class<?> guard;

    Hooks(boolean isWindows) {
        guard = FileGuard.class;
        streamsAndFiles();
        paths(isWindows ? "sun/nio/fs/WindowsFileSystemProvider" : "sun/nio/fs/UnixFileSystemProvider");
        if (isWindows) {
            windowsAttributes();
        } else {
            unixAttributes();
            secureFolders();
        }
        add("sun/nio/ch/UnixDomainSockets", "bind(Ljava/io/FileDescriptor;" + PATH, "create", "1")
                .since(16);

        guard = ProcessGuard.class;
        add("java/lang/ProcessImpl", "start([Ljava/lang/String;", "start", "0");
        add("java/lang/ProcessHandleImpl", "destroyProcess(Z)", "mayDestroy").since(9);
        // These come after a security manager's turn, with which some tests catch an exit.
        add("java/lang/Shutdown", "exit(I)", "exit");
        add("java/lang/Shutdown", "halt(I)", "exit");

        guard = NetworkGuard.class;
        connections(isWindows);
        datagrams();
        names();
    }

    private void streamsAndFiles() {
        add("java/io/FileOutputStream", "open(Ljava/lang/String;Z)", "openStream", "0");
        add("java/io/RandomAccessFile", "open(Ljava/lang/String;I)", "openRandomAccess", "0", "1");
        add("java/util/zip/ZipFile", "<init>(Ljava/io/File;ILjava/nio/charset/Charset;)", "openZip", "0", "1")
                .until(8);
        String file = "java/io/File";
        add(file, "createNewFile()", "createFile", "path");
        add(file + "$TempDirectory", "generateFile(", "createTempFile", "result")
                .atEnd();
        add(file, "mkdir()", "mayCreate", "path");
        add(file, "delete()", "mayRemove", "path");
        add(file, "deleteOnExit()", "mayRemove", "path");
        add(file, "renameTo(", "mayRename", "path", "0");
        for (String setter : new String[] {
            "setLastModified(", "setReadOnly(", "setWritable(ZZ)", "setReadable(ZZ)", "setExecutable(ZZ)"
        }) {
            add(file, setter, "mayAdjust", "path");
        }
    }

    private void paths(String provider) {
        add(provider, "newByteChannel(", "open", "0", "1");
        add(provider, "newFileChannel(", "open", "0", "1");
        add(provider, "newAsynchronousFileChannel(", "open", "0", "1");
        add(provider, "createDirectory(", "create", "0");
        add(provider, "createSymbolicLink(", "create", "0");
        add(provider, "createLink(", "link", "0", "1");
        add(provider, "implDelete(", "remove", "0");
        add(provider, "copy(", "remove", "1");
        add(provider, "move(", "move", "0", "1");
    }

    private void unixAttributes() {
        adjusts("UnixFileAttributeViews$Basic", "setTimes(");
        adjusts("UnixFileAttributeViews$Posix", "setMode(");
        adjusts("UnixFileAttributeViews$Posix", "setOwners(");
        adjusts("LinuxDosFileAttributeView", "updateDosAttribute(").optional();
        for (String view : new String[] {"Basic", "Posix", "Unix"}) {
            adjusts("BsdFileAttributeViews$" + view, "setTimes(").optional();
        }
        for (String view : new String[] {"UnixUserDefinedFileAttributeView", "LinuxUserDefinedFileAttributeView"}) {
            adjusts(view, "write(Ljava/lang/String;Ljava/nio/ByteBuffer;)").optional();
            adjusts(view, "delete(Ljava/lang/String;)").optional();
        }
    }

    private void windowsAttributes() {
        adjusts("WindowsFileAttributeViews$Basic", "setTimes(");
        adjusts("WindowsFileAttributeViews$Dos", "updateAttributes(");
        adjusts("WindowsAclFileAttributeView", "setOwner(");
        adjusts("WindowsAclFileAttributeView", "setAcl(");
    }

    private Hook adjusts(String view, String method) {
        return add("sun/nio/fs/" + view, method, "adjust", "file", "followLinks");
    }

    private void secureFolders() {
        String stream = "sun/nio/fs/UnixSecureDirectoryStream";
        fields.add(new String[] {stream, "ds"});
        fields.add(new String[] {"sun/nio/fs/UnixDirectoryStream", "dir"});
        add(stream, "newByteChannel(" + PATH, "openInFolder", "this", "0", "1");
        add(stream, "implDelete(", "removeInFolder", "this", "0");
        add(stream, "move(" + PATH, "moveBetweenFolders", "this", "0", "1", "2");
        String[] view = {"this$0", "file", "followLinks"};
        add(stream + "$BasicFileAttributeViewImpl", "setTimes(", "adjustInFolder", view);
        add(stream + "$PosixFileAttributeViewImpl", "setPermissions(", "adjustInFolder", view);
        add(stream + "$PosixFileAttributeViewImpl", "setOwners(", "adjustInFolder", view);
    }

    private void connections(boolean isWindows) {
        add("java/net/ServerSocket", "bind(" + SOCKET_ADDRESS + "I)", "bound", "this")
                .atEnd();
        add("sun/nio/ch/ServerSocketChannelImpl", "bind(" + SOCKET_ADDRESS + "I)", "bound", "this")
                .atEnd();
        add("sun/nio/ch/AsynchronousServerSocketChannelImpl", "bind(" + SOCKET_ADDRESS + "I)", "bound", "this")
                .atEnd();
        add("java/net/AbstractPlainSocketImpl", "doConnect(", "connect", "0", "1")
                .until(17);
        String socket = "Ljava/io/FileDescriptor;";
        add("sun/nio/ch/Net", "connect(Ljava/net/ProtocolFamily;" + socket + INET_ADDRESS, "connect", "2", "3");
        if (isWindows) {
            add("sun/nio/ch/WindowsAsynchronousSocketChannelImpl", "implConnect(", "connectTo", "0");
        }
        add("sun/nio/ch/UnixDomainSockets", "bind(" + socket + PATH, "boundToFile", "1")
                .atEnd()
                .since(16);
        add("sun/nio/ch/UnixDomainSockets", "connect(" + socket + PATH, "connectToFile", "1")
                .since(16);
    }

    private void datagrams() {
        String channel = "sun/nio/ch/DatagramChannelImpl";
        add(channel, "bind(" + SOCKET_ADDRESS + ")", "bound", "this").atEnd();
        add(channel, "connect(" + SOCKET_ADDRESS, "sendOnChannel", "this", "0");
        add(channel, "send(Ljava/nio/ByteBuffer;" + SOCKET_ADDRESS + ")", "sendOnChannel", "this", "1");
        socketsWithoutChannel("java/net/DatagramSocket", 8, 14);
        socketsWithoutChannel("java/net/NetMulticastSocket", 15, 17);
        add("java/net/MulticastSocket", "send(Ljava/net/DatagramPacket;B)", "sendPacket", "0")
                .until(14);
    }

    private void socketsWithoutChannel(String socket, int first, int last) {
        add(socket, "bind(", "bound", "this").atEnd().since(first).until(last);
        add(socket, "connectInternal(", "send", "0", "1").since(first).until(last);
        add(socket, "send(", "sendPacket", "0").since(first).until(last);
    }

    private void names() {
        String address = "java/net/InetAddress";
        fields.add(new String[] {address, "impl"});
        // Before the cache, which would remember a refusal and hide the next.
        add(address, "getAllByName0(Ljava/lang/String;", "lookUp", "0");
        add(address, "getHostFromNameService(", "nameOf", "0");
        add(address, "isReachable(Ljava/net/NetworkInterface;", "mayPing", "this");
    }

    private Hook add(String owner, String method, String check, String... operands) {
        for (Method candidate : guard.getMethods()) {
            if (candidate.getName().equals(check) && candidate.getParameterCount() == operands.length) {
                Hook hook = new Hook(owner, method, candidate, operands);
                all.add(hook);
                return hook;
            }
        }
        throw new IllegalArgumentException("The guard has no check named " + check);
    }
}
