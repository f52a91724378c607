package caseharden.runner;

import caseharden.protocol.Server;
import caseharden.runner.Realms.Slot;
import caseharden.runtime.Fuel;
import caseharden.runtime.Switch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs one compiled test under one mutant after another, on the loaded schemata. */
final class Sieve {
    private final Realms realms;
    private final String className;
    private final String method;
    private long fuel = Long.MAX_VALUE;

    private Sieve(Realms realms, Fields request) {
        this.realms = realms;
        className = request.text("class");
        method = request.text("method");
    }

    /** Reports each outcome as progress too, so that none is lost with the JVM. */
    static Object run(Realms realms, Fields request) {
        Sieve sieve = new Sieve(realms, request);
        sieve.runUnder(-1);
        sieve.fuel = request.number("base_fuel") + request.number("fuel_multiple") * Fuel.used();
        List<Object> outcomes = new ArrayList<>();
        try {
            for (Long mutant : request.numbers("mutants")) {
                Server.progress(outcomes);
                outcomes.add(sieve.outcomeUnder(mutant.intValue()));
            }
        } finally {
            Switch.activate(-1);
            Fuel.fill(Long.MAX_VALUE);
        }
        return outcomes;
    }

    private Map<String, Object> outcomeUnder(int mutant) {
        Throwable failure = runUnder(mutant);
        // A site that the test no longer reaches may lie in code that runs once per loader.
        boolean needsFreshLoader = failure == null && !Switch.wasHit();
        if (needsFreshLoader) {
            realms.renew(Slot.LOADED);
            failure = runUnder(mutant);
        }
        boolean ranOut = Fuel.ranOut();
        boolean tainted = needsFreshLoader || Switch.wasHitUnderInitialiser();
        Switch.activate(-1);
        Fuel.fill(fuel);
        Map<String, Object> outcome = ranOut ? Failures.outcome("timed_out") : Failures.outcomeOf(failure);
        if (tainted || ((failure != null || ranOut) && runUnder(-1) != null)) {
            realms.renew(Slot.LOADED);
            runUnder(-1);
        }
        return outcome;
    }

    private Throwable runUnder(int mutant) {
        Realm realm = realms.enter(Slot.LOADED);
        PlainTest plain = realm.plainTestWithoutRows(className, method);
        Switch.activate(mutant);
        Fuel.fill(fuel);
        if (plain != null) {
            Throwable failure = plain.runWithClassLifecycle();
            realm.tidyThread();
            return failure == null || Failures.isBrokenAssumption(failure) ? null : failure;
        }
        Selection selection = new Selection(className);
        selection.method = method;
        FirstFailure first = new FirstFailure();
        realm.run(selection, first);
        return first.failure;
    }
}
