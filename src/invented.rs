//! The demo's archive: two weeks of posts from an island that does not exist, with planted events.

use fastrand::Rng;
use groundswell_dataflows::analysis::Kind;
use groundswell_dataflows::clock::{DAY, HOUR};
use groundswell_dataflows::document::{Document, Time};
use groundswell_dataflows::entities::UserName;

/// 2031-03-03, a Monday.
const BEGINS: Time = 1_930_262_400;
const DAYS: Time = 14;
const DAILY_CHATTER: usize = 120;
const POSTERS: u32 = 900;

/// A happening: the hour it begins, how many report it, and the parts that their posts are made of.
struct Planted {
    hour: Time,
    reports: usize,
    leads: &'static [&'static str],
    details: &'static str,
}

/// How many are planted.
pub const EVENTS: usize = 7;

const PLANTED: [Planted; EVENTS] = [
    Planted {
        hour: 57,
        reports: 46,
        leads: &[
            "Storm Ottavia floods the old town of Brindlemouth",
            "Brindlemouth is flooded as Storm Ottavia breaks the sea wall",
            "Floods in Brindlemouth after Storm Ottavia makes landfall",
        ],
        details: "hundreds are evacuated|power lines are down|the quay is submerged|rescue boats are launched|\
            shelters have opened|the causeway is closed|cellars are swamped|sandbags have run out",
    },
    Planted {
        hour: 110,
        reports: 18,
        leads: &[
            "Parliament approves a relief fund for Brindlemouth",
            "Relief fund approved to rebuild Brindlemouth after Storm Ottavia",
            "Ministers approve a Storm Ottavia relief fund",
        ],
        details: "grants are promised|insurers welcome it|the vote was unanimous|claims open soon|traders get loans",
    },
    Planted {
        hour: 131,
        reports: 30,
        leads: &[
            "Mayor Isolde Quarrendon resigns over the tram contract",
            "Isolde Quarrendon has resigned as mayor in the tram contract scandal",
            "Tram contract audit forces mayor Isolde Quarrendon to resign",
        ],
        details: "her deputy takes over|prosecutors seek documents|she denies bribery|an election is expected|\
            councillors demand an inquiry|invoices were leaked",
    },
    Planted {
        hour: 188,
        reports: 24,
        leads: &[
            "A ferry runs aground off Skerrivane",
            "Passengers are rescued from a ferry aground near Skerrivane",
            "The night ferry to Skerrivane has run aground",
        ],
        details: "nobody is hurt|tugs are standing by|fog is blamed|the hull is leaking|the captain is questioned",
    },
    Planted {
        hour: 226,
        reports: 14,
        leads: &[
            "Divers find a bronze bell in Lake Umberlow",
            "A medieval bronze bell is raised from Lake Umberlow",
            "Lost bronze bell found by divers in Lake Umberlow",
        ],
        details: "historians are delighted|the museum will display it|its inscription is legible|an abbey stood nearby",
    },
    Planted {
        hour: 259,
        reports: 34,
        leads: &[
            "Fire destroys the Vantrell Mills warehouse in Harrowgild",
            "Firefighters battle a warehouse fire at Vantrell Mills",
            "Huge fire at the Vantrell Mills warehouse in Harrowgild",
        ],
        details: "smoke covers the valley|the roof has collapsed|neighbours are told to stay indoors|arson is suspected|\
            forty jobs are at risk|crews worked until dawn",
    },
    Planted {
        hour: 305,
        reports: 22,
        leads: &[
            "Pellwick Rovers win the island cup final",
            "Cup final goes to Pellwick Rovers on penalties",
            "Pellwick Rovers lift the cup after a tense final",
        ],
        details: "fans pour onto the pitch|the keeper saved twice|a parade is planned|it is their first trophy",
    },
];

const OPENINGS: &str = "Just|Finally|Nearly|Once again I|We all|Someone|My neighbour|The kids|Today I|My aunt";
const DEEDS: &str = "baked|painted|borrowed|mended|lost|bought|sold|sketched|washed|ordered|wrapped|polished|dropped|\
    admired|swapped|packed|measured|returned|hid|photographed|carried|dusted|chose|forgot|shared|stacked";
const THINGS: &str = "scones|bicycles|curtains|teapots|jumpers|ladders|novels|pumpkins|kites|candles|boots|puzzles|\
    radishes|umbrellas|postcards|blankets|lanterns|pancakes|seedlings|buttons|mittens|saucepans|cushions|marbles|\
    notebooks|pickles|ribbons|sandals|spoons|stamps|tulips|violins|waffles|whistles|baskets|clocks|easels|jars";
const SPOTS: &str = "kitchen|attic|garden|shed|library|market|park|office|cafe|hallway|porch|classroom|garage|\
    studio|bakery|orchard|gym|laundry|balcony|meadow|workshop|canteen|greenhouse|pantry";

/// The island's places, on the open sea west of Ireland.
pub fn towns() -> Vec<UserName> {
    let towns = [
        ("Brindlemouth", 53.1, -15.2),
        ("Skerrivane", 55.3, -16.4),
        ("Lake Umberlow", 53.9, -18.1),
        ("Harrowgild", 51.9, -17.3),
    ];
    let town = |(name, latitude, longitude): (&str, f32, f32)| UserName {
        name: name.into(),
        kind: Kind::Location,
        aliases: Vec::new(),
        coordinates: Some((latitude, longitude)),
    };
    towns.map(town).into()
}

fn pick<'a>(random: &mut Rng, choices: &'a str) -> &'a str {
    random.choice(Vec::from_iter(choices.split('|'))).expect("a split yields something")
}

/// The archive, in order of time, the same on every call.
pub fn archive() -> Vec<Document> {
    let (random, mut posts) = (&mut Rng::with_seed(3), Vec::new());
    for _ in 0..DAYS as usize * DAILY_CHATTER {
        let [opening, deed, thing, spot, other] =
            [OPENINGS, DEEDS, THINGS, SPOTS, THINGS].map(|choices| pick(random, choices));
        posts.push((random.i64(0..DAYS * DAY), format!("{opening} {deed} some {thing} and {other} in the {spot}")));
    }
    for event in &PLANTED {
        for _ in 0..event.reports {
            // Reports come thick at first, then tail off.
            let delay = random.i64(0..10 * HOUR).pow(2) / (10 * HOUR);
            let lead = random.choice(event.leads).expect("there are leads");
            let (first, second) = (pick(random, event.details), pick(random, event.details));
            let text =
                if first == second { format!("{lead}: {first}") } else { format!("{lead}: {first} and {second}") };
            posts.push((event.hour * HOUR + delay, text));
        }
    }
    posts.sort();
    let document = |((offset, text), number): ((Time, String), u32)| Document {
        id: format!("post-{number}").into(),
        time: BEGINS + offset,
        text,
        source: format!("islander{}", random.u32(..POSTERS)).into(),
        ..Document::default()
    };
    posts.into_iter().zip(1..).map(document).collect()
}
