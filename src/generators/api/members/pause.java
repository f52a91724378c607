private static void spareTheServer() {
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(«pause»));
}
