package caseharden.guard;

import java.lang.reflect.Method;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.Arrays;

/** Which names and addresses are this machine's, and which the user has allowed. */
final class Hosts {
    /** Stands for whichever port is allowed. */
    static final int SOME_PORT = -1;

    private static final String LOCALHOST = "localhost";

    private Hosts() {}

    static boolean isThisMachine(String name) {
        return name.equalsIgnoreCase(LOCALHOST) || name.equalsIgnoreCase(ownName());
    }

    /** As {@code InetAddress.getLocalHost()} asks for it. Null if the system has none. */
    private static String ownName() {
        try {
            Object system = Insides.field(InetAddress.class, "impl", null);
            Method name = Class.forName("java.net.InetAddressImpl").getMethod("getLocalHostName");
            name.setAccessible(true);
            return (String) name.invoke(system);
        } catch (ReflectiveOperationException nameless) {
            return null;
        }
    }

    static boolean isLocal(InetAddress address) {
        try {
            return isLoopback(address) || NetworkInterface.getByInetAddress(address) != null;
        } catch (SocketException unknown) {
            return false;
        }
    }

    private static boolean isLoopback(InetAddress address) {
        return address.isLoopbackAddress() || address.isAnyLocalAddress();
    }

    /** Whether what is sent to one address arrives at a socket that is bound to another. */
    static boolean leadsTo(InetAddress target, InetAddress bound) {
        return bound.isAnyLocalAddress()
                ? isLocal(target)
                : target.isAnyLocalAddress() && bound.equals(InetAddress.getLoopbackAddress());
    }

    static boolean isAllowed(String name) {
        for (Policy.Host host : Policy.current.allowedHosts) {
            if (host.name.equalsIgnoreCase(name)) {
                return true;
            }
        }
        return false;
    }

    static boolean isAllowed(InetAddress address, int port) {
        for (Policy.Host host : Policy.current.allowedHosts) {
            if ((host.port == port || host.port == Policy.Host.ANY_PORT || port == SOME_PORT)
                    && hasAddress(host.name, address)) {
                return true;
            }
        }
        return false;
    }

    private static boolean hasAddress(String name, InetAddress address) {
        try {
            return name.equalsIgnoreCase(LOCALHOST)
                    ? isLoopback(address)
                    : Arrays.asList(InetAddress.getAllByName(name)).contains(address);
        } catch (UnknownHostException unknown) {
            return false;
        }
    }

    /** As {@code --allow} takes it. It looks nothing up. */
    static String name(InetAddress address) {
        if (isLoopback(address)) {
            return LOCALHOST;
        }
        String given = address.toString().substring(0, address.toString().lastIndexOf('/'));
        if (!given.isEmpty() && given.indexOf(':') < 0) {
            return given;
        }
        String digits = address.getHostAddress().split("%")[0];
        return address instanceof Inet6Address ? "[" + digits + "]" : digits;
    }
}
