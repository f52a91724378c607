package caseharden.guard;

import java.io.IOException;
import java.net.ConnectException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What the JDK's methods for sockets and names call. Code may reach what this JVM has bound, and no more. */
public final class NetworkGuard {
    /** They are kept once closed: a test that wants a port where nobody listens finds one that way. */
    private static final Set<InetSocketAddress> OWN_STREAM_PORTS = ConcurrentHashMap.newKeySet();

    private static final Set<InetSocketAddress> OWN_DATAGRAM_PORTS = ConcurrentHashMap.newKeySet();
    private static final Set<Path> OWN_SOCKET_FILES = ConcurrentHashMap.newKeySet();

    private static final boolean IS_IN_A_BUILD = Boolean.getBoolean("caseharden.in.build");
    /** Where a build tool's JVM for tests calls back to the tool. */
    private static final String[] BUILD_CHANNELS = {
        "org.gradle.internal.remote.internal.inet.TcpOutgoingConnector.",
        "org.apache.maven.surefire.booter.spi.SurefireMasterProcessChannelProcessorFactory."
    };

    private NetworkGuard() {}

    /** @param socket a server socket, a datagram socket, or the channel of either */
    public static void bound(Object socket) throws IOException {
        SocketAddress address;
        if (socket instanceof ServerSocket) {
            address = ((ServerSocket) socket).getLocalSocketAddress();
        } else if (socket instanceof DatagramSocket) {
            address = ((DatagramSocket) socket).getLocalSocketAddress();
        } else {
            address = ((NetworkChannel) socket).getLocalAddress();
        }
        if (address instanceof InetSocketAddress) {
            boolean isDatagram = socket instanceof DatagramSocket || socket instanceof DatagramChannel;
            (isDatagram ? OWN_DATAGRAM_PORTS : OWN_STREAM_PORTS).add((InetSocketAddress) address);
        }
    }

    public static void connect(InetAddress address, int port) throws SocketException {
        // A datagram channel comes this way too, after its own check.
        if (!mayReach(OWN_STREAM_PORTS, address, port) && !Insides.isCalledFrom("sun.nio.ch.DatagramChannelImpl.")) {
            throw refusal("connect to ", address, port);
        }
    }

    public static void connectTo(SocketAddress target) throws SocketException {
        if (target instanceof InetSocketAddress) {
            connect(((InetSocketAddress) target).getAddress(), ((InetSocketAddress) target).getPort());
        }
    }

    public static void send(InetAddress address, int port) throws SocketException {
        if (!mayReach(OWN_DATAGRAM_PORTS, address, port)) {
            throw refusal("send to ", address, port);
        }
    }

    public static void sendPacket(DatagramPacket packet) throws SocketException {
        send(packet.getAddress(), packet.getPort());
    }

    public static void sendOnChannel(DatagramChannel channel, SocketAddress target) throws IOException {
        if (target instanceof InetSocketAddress) {
            send(((InetSocketAddress) target).getAddress(), ((InetSocketAddress) target).getPort());
            // The JDK would bind it unseen, and the answer could then not be let through.
            synchronized (OWN_DATAGRAM_PORTS) {
                if (channel.getLocalAddress() == null) {
                    channel.bind(null);
                }
            }
        }
    }

    public static void boundToFile(Path file) {
        OWN_SOCKET_FILES.add(Places.resolve(file, true));
    }

    public static void connectToFile(Path file) throws SocketException {
        Path place = Places.resolve(file, true);
        if (!OWN_SOCKET_FILES.contains(place) && !Policy.current.allowedSockets.contains(place)) {
            throw new ConnectException(Notes.refuse("connect to " + place, "net:" + place));
        }
    }

    /** The connection that would follow a look-up is never seen, so the look-up has to count for it. */
    public static void lookUp(String name) throws UnknownHostException {
        if (name == null || Hosts.isAllowed(name) || Hosts.isThisMachine(name)) {
            return;
        }
        if (Insides.isCalledFrom("java.net.InetAddress.getHostFromNameService")) {
            // The JDK checks the name that it was given for an address of this machine.
            return;
        }
        // The first can lead nowhere. The second only compares two URLs, and then goes by their text.
        boolean isHarmless = name.toLowerCase(Locale.ROOT).endsWith(".invalid")
                || Insides.isCalledFrom("java.net.URLStreamHandler.getHostAddress");
        throw new UnknownHostException(isHarmless ? name : Notes.refuse("look up " + name, "net:" + name));
    }

    /** Null if the name may be looked up. Otherwise the address has none, as on a machine that is offline. */
    public static String nameOf(InetAddress address) {
        return Hosts.isLocal(address) || Hosts.isAllowed(address, Hosts.SOME_PORT) ? null : address.getHostAddress();
    }

    public static boolean mayPing(InetAddress address) {
        if (Hosts.isLocal(address) || Hosts.isAllowed(address, Hosts.SOME_PORT)) {
            return true;
        }
        Notes.refuse("ping " + Hosts.name(address), "net:" + Hosts.name(address));
        return false;
    }

    /** Docker's clients may go through native code, which the guard does not see, so they are stopped before. */
    public static void loadLibraryClass(String name, ClassLoader libraries) throws ClassNotFoundException {
        Policy policy = Policy.current;
        if ((name.equals("org.testcontainers.DockerClientFactory")
                        || name.equals("com.github.dockerjava.core.DockerClientImpl"))
                && !policy.allowsContainers
                && libraries.getResource(name.replace('.', '/') + ".class") != null) {
            throw new ClassNotFoundException(
                    Notes.refuse("use containers", policy.neededForContainers.toArray(new String[0])));
        }
    }

    /** Without an address, the JDK refuses the call itself or uses a peer that has been checked. */
    private static boolean mayReach(Set<InetSocketAddress> own, InetAddress address, int port) {
        if (address == null || port <= 0 || own.contains(new InetSocketAddress(address, port))) {
            return true;
        }
        for (InetSocketAddress bound : own) {
            if (bound.getPort() == port && Hosts.leadsTo(address, bound.getAddress())) {
                return true;
            }
        }
        return Hosts.isAllowed(address, port) || IS_IN_A_BUILD && Insides.isCalledFrom(BUILD_CHANNELS);
    }

    private static SocketException refusal(String verb, InetAddress address, int port) {
        String server = Hosts.name(address) + ":" + port;
        return new ConnectException(Notes.refuse(verb + server, "net:" + server));
    }
}
