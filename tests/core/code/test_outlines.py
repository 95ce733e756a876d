"""What the outline queries define, and the lines that each address takes."""

import pytest

from strauss_kb.core.code.source import SourceFile, Unresolved
from strauss_kb.core.code.symbols import symbols_in
from support.code import locate

# Each line that starts a definition ends in `¶` and its addresses. `-` lists what is refused.
SAMPLES = {
    "a.js": """
        const config = { ¶ config
          timeout: 5, ¶ config.timeout
          'retry-max': 2, ¶ config.retry-max
          run() {}, ¶ config.run
        };
        const { left, b: [skipped], c: right } = pair; ¶ left | right
        export class Cart extends mix(class { hidden() {} }) { ¶ Cart
          total = 0; ¶ Cart.total
          #key = () => 1; ¶ Cart.#key
          constructor() { ¶ Cart.constructor
            this.total = 1;
            this.lines = []; ¶ Cart.lines
          }
          get size() {} ¶ Cart.size
          set size(n) {} ¶ Cart.size
        }
        Queue.prototype.push = function () { ¶ Queue.push | Queue.prototype.push
          let next = 1; ¶ Queue.push.next
        };
        exports.drain = () => {}; ¶ drain | exports.drain
        const Box = class Inner { ¶ Box
          open() {} ¶ Box.open
        };
        describe("x", () => {
          const config = 1; ¶ describe.config
        });
        export default function () { ¶ default
          for (const [key] of all) {} ¶ default.key
        }
        - Cart.hidden | Cart.timeout
    """,
    "a.ts": """
        export namespace Shop { ¶ Shop
          export type Sku = string; ¶ Sku | Shop.Sku
        }
        enum Band { ¶ Band
          Low, ¶ Band.Low
          High = 3, ¶ Band.High
        }
        interface Port { ¶ Port
          name: string; ¶ Port.name
          send(): void; ¶ Port.send
        }
        function parse(a: string): void; ¶ parse
        function parse(a: any) {} ¶ parse
        abstract class Job extends Base<{ hidden: 1 }> { ¶ Job
          @Input() ¶ Job.limit
          limit = 1;
          constructor(
            private readonly db: Db, ¶ Job.db
            plain: number,
          ) { this.other = 2; }
          abstract run(): void; ¶ Job.run
        }
        - Job.hidden | Job.plain | Job.other
    """,
    "a.tsx": "const Banner = () => <b />; ¶ Banner",
    "a.py": """
        LOW = HIGH = 1 ¶ LOW | HIGH
        (a, b) = pair ¶ a | b
        type Pair[T] = tuple[T, T] ¶ Pair
        class Ledger: ¶ Ledger
            limit: int = 1 ¶ Ledger.limit
            def __init__(self): ¶ Ledger.__init__
                self.limit = 2
                self.rows = [] ¶ Ledger.rows
                local = 1
            @overload ¶ Ledger.post
            def post(self): ...
            def post(self, row): ... ¶ Ledger.post
        - Ledger.local
    """,
    "a.go": """
        package p
        const Max, Min = 2, 1 ¶ Max | Min
        type Stack[T any] struct { ¶ Stack
            *sync.Mutex ¶ Stack.Mutex
            a, b int ¶ Stack.a | Stack.b
        }
        type Reader interface { ¶ Reader
            Read() error ¶ Reader.Read
        }
        func (s *Stack[T]) Push(v T) {} ¶ Stack.Push
        func (Other) Push() {} ¶ Other.Push
        type ID = string ¶ ID
        - Reader.Push
    """,
    "a.rs": """
        #[derive(Debug)] ¶ Pool
        struct Pool<T> {
            size: T, ¶ Pool.size
        }
        impl<T> Pool<T> { ¶ impl Pool
            const MAX: u8 = 1; ¶ Pool::MAX
        }
        impl<T> fmt::Display for Pool<T> { ¶ impl Display for Pool
            fn fmt(&self) {} ¶ Pool.fmt | Display.fmt | Pool.Display.fmt
        }
        impl<'a> From<u8> for &'a mut a::Lease<'a> { ¶ impl From for Lease
            fn from(a: u8) {} ¶ Lease.from
        }
        mod inner { ¶ inner
            macro_rules! go { () => {} } ¶ go | inner::go
        }
        enum Mode { ¶ Mode
            Fast, ¶ Mode::Fast
        }
        - Mode.fmt
    """,
    "a.rb": """
        module Shop ¶ Shop
          class Roster < Base ¶ Roster | Shop::Roster
            MAX = 1 ¶ Roster::MAX
            attr_reader :name, :size ¶ Roster#name | Roster.size
            alias count size ¶ Roster.count
            alias_method :length, :size ¶ Roster.length
            def self.load; end ¶ Roster.load | Roster.self.load
            class << self
              def build; end ¶ Roster.build
            end
            def name=(v); end ¶ Roster.name=
            register(Class.new do
              def hidden; end
            end)
          end
        end
        - Roster.hidden
    """,
    "a.php": """
        <?php
        define('LIMIT', 1); ¶ LIMIT
        class Mailer { ¶ Mailer
            const A = 1, B = 2; ¶ Mailer::A | Mailer::B
            private $host; ¶ Mailer::$host | Mailer.host
            function __construct( ¶ Mailer.__construct
                private int $port, ¶ Mailer.port
            ) { $this->host = new class { function hidden() {} }; } ¶ Mailer::$host | Mailer.host
        }
        enum Suit { case Hearts; } ¶ Suit::Hearts
        - Mailer.hidden
    """,
    "a.kt": """
        class Cart( ¶ Cart | Cart.Cart(Int, Int)
            val id: Int, ¶ Cart.id
            plain: Int = 0,
        ) {
            constructor(a: String) : this(1, 2) ¶ Cart.Cart(String)
            fun add(a: Int = 1) {} ¶ Cart.add(Int)
            fun add(a: List<Int>, b: String?) {} ¶ Cart.add(List, String)
            val task = object : Runnable { ¶ Cart.task
                fun hidden() {}
            }
            companion object {
                const val MAX = 1 ¶ Cart.MAX
            }
        }
        fun String.slug() = this ¶ slug | String.slug
        fun <T> List<T>.second() = this ¶ List.second
        typealias Id = Int ¶ Id
        - Cart.hidden | Cart.plain
    """,
    "a.swift": """
        struct Pool { ¶ Pool
            var size = 1 ¶ Pool.size
            init(size: Int) {} ¶ Pool.init(Int)
            func take(_ n: Int) {} ¶ Pool.take(Int)
            func take(named n: String = "") {} ¶ Pool.take(String)
        }
        extension Pool { ¶ extension Pool
            func drain() {} ¶ Pool.drain
        }
        extension Pool: Equatable { ¶ Pool.Equatable | extension Pool
            func same() {} ¶ Pool.same | Equatable.same
        }
        enum Mode { case fast, slow } ¶ Mode.slow
        protocol Port { var name: String { get } } ¶ Port.name
        typealias Id = Int ¶ Id
    """,
    "a.scala": """
        case class Route(path: String) { ¶ Route | Route.path
          val max = 1 ¶ Route.max
          def go(a: Int = 1) = 1 ¶ Route.go(Int)
          def go[T](a: String) = 2 ¶ Route.go(String)
        }
        enum Mode { case Fast, Slow } ¶ Mode.Slow
    """,
    "a.sol": """
        contract Escrow { ¶ Escrow
          uint fee; ¶ Escrow.fee
          constructor() {} ¶ Escrow.constructor
          function pay(uint a) public {} ¶ Escrow.pay(uint)
          function pay(bytes memory a) public {} ¶ Escrow.pay(bytes)
          enum State { Open } ¶ State.Open
        }
    """,
    "a.lua": """
        local M = { ¶ M
          limit = 1, ¶ M.limit
        }
        function M:start() end ¶ M.start
        M.stop = function() end ¶ M.stop
    """,
    "a.ex": """
        defmodule Shop.Basket do ¶ Shop.Basket
          @limit 1 ¶ Basket.limit
          defstruct [:items] ¶ Basket.items
          def add(a) when a > @limit, do: 1 ¶ Basket.add
          def add(a), do: 2 ¶ Basket.add
        end
    """,
    "a.ml": """
        module Ring = struct ¶ Ring
          let size = 1 ¶ Ring.size
          let push x = x ¶ Ring.push
          type t = { head : int } ¶ Ring.t | t.head
        end
    """,
    "a.ql": """
        class Sink extends Node { ¶ Sink
          int depth; ¶ Sink.depth
          int size() { result = 1 } ¶ Sink.size
        }
    """,
    "a.proto": """
        syntax = "proto3";
        message Order { ¶ Order
          oneof pay { ¶ Order.pay
            int32 card = 1; ¶ Order.card
          }
          enum State { OPEN = 0; } ¶ Order.State.OPEN
        }
        service Shop { rpc Buy(Order) returns (Order); } ¶ Shop.Buy
    """,
    "a.graphql": """
        type Order { ¶ Order
          lines(first: Int): Int ¶ Order.lines | Order.lines.first
        }
        extend type Order { ¶ extend Order
          total: Int ¶ Order.total
        }
        query Recent { orders } ¶ Recent
    """,
}


def read(path):
    """The source, and the first lines of each address."""
    rows, starts = [], {}
    for row in SAMPLES[path].strip().split("\n        "):
        code, _, addresses = row.partition(" ¶ ")
        if row.startswith("- "):
            starts |= {address: [] for address in row[2:].split(" | ")}
            continue
        rows.append(code)
        for address in filter(None, addresses.split(" | ")):
            starts.setdefault(address, []).append(len(rows))
    return SourceFile(path, "\n".join(rows) + "\n"), starts


@pytest.mark.parametrize(
    ("path", "address"), [(path, address) for path in SAMPLES for address in read(path)[1]]
)
def test_an_address_takes_its_definitions(path, address):
    source, starts = read(path)
    found = locate(source, address)
    if not starts[address]:
        assert isinstance(found, Unresolved)
        return
    assert not isinstance(found, Unresolved), [each.address for each in symbols_in(source)]
    assert found.kind != "pattern"
    assert [start for start, _ in found.parts] == starts[address]
