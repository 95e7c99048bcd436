# More that people call each kind of landmark: nouns, and the adjectives that fit it. Model-written.
# A name in `loosely` is taken to mean this kind only where none that it properly names is in sight.
Anvil:
  nouns: [iron, iron block, metal block, forge, tool, blacksmith tool, weight, lump of metal, block]
  looks: [black, grey, gray, dark, iron, metal, steel, heavy]
Apple:
  nouns: [fruit, piece of fruit, food, snack, tomato, cherry, ball, sphere, produce, pomegranate]
  looks: [red, round, ripe, shiny, juicy, big]
Banana:
  nouns: [plantain, fruit, piece of fruit, food, snack, crescent, bananas, nana, produce]
  looks: [yellow, curved, ripe, long, bent]
Barrel:
  nouns: [drum, cylinder, wine barrel, beer barrel, beer keg, whiskey barrel, wine cask, vat, tub, rain barrel, hogshead]
  looks: [brown, wooden, wood, round, banded, cylindrical]
Barrel2:
  nouns: [drum, cylinder, wine barrel, beer barrel, beer keg, whiskey barrel, wine cask, vat, tub, rain barrel, hogshead]
  looks: [brown, wooden, wood, round, banded, cylindrical, sideways]
Beacon:
  nouns: [structure, building, watchtower, lookout, lookout tower, signal tower, harbour light, harbor light, spire, striped tower]
  looks: [red, white, striped, stripy, tall, round]
Bench:
  nouns: [chair, furniture, piece of furniture, garden bench, garden seat, park seat, pew, seating, loveseat]
  looks: [brown, red, orange, wooden, wood, long, low]
BigHouse:
  nouns: [structure, dwelling, residence, farmhouse, villa, manor, townhouse, apartment building, hotel, cottage, property]
  looks: [white, grey, gray, big, large, tall, two-storey, two-story]
Boat:
  nouns: [vessel, vehicle, dinghy, sloop, schooner, sail boat, sailing ship, watercraft, skiff, sails, toy boat]
  looks: [blue, white, red, brown, wooden, small]
Boletus:
  nouns: [shroom, fungi, porcini, cep, plant, mushroom cap, champignon, portobello, food]
  looks: [brown, white, tan, beige, round, fat, capped]
Box:
  nouns: [cube, block, cargo box, packing crate, shipping crate, package, parcel, carton, case, cargo, square, container]
  looks: [brown, tan, wooden, wood, square, cubic]
BushTree:
  loosely: [tree]
  nouns: [tree, plant, shrubbery, bushes, shrubs, greenery, foliage, thicket, vegetation, topiary, brush, boxwood]
  looks: [green, leafy, round, low, small, bushy, short]
BushTree2:
  loosely: [tree]
  nouns: [tree, plant, shrubbery, bushes, shrubs, greenery, foliage, thicket, vegetation, topiary, brush, boxwood]
  looks: [green, leafy, round, low, small, bushy, short]
BushTree3:
  loosely: [tree]
  nouns: [tree, plant, shrubbery, bushes, shrubs, greenery, foliage, thicket, vegetation, topiary, brush, boxwood]
  looks: [green, leafy, round, low, small, bushy, short]
Cactus:
  nouns: [plant, cacti, succulent, desert plant, cactus plant, cactus tree, prickly pear, saguaro cactus]
  looks: [green, prickly, spiky, spiny, thorny, tall]
Coach:
  nouns: [vehicle, schoolbus, minibus, van, shuttle, shuttle bus, tour bus, city bus, autobus, motorcoach]
  looks: [yellow, orange, long, big, parked]
Column:
  nouns: [post, pole, pedestal, plinth, monument, structure, obelisk, roman column, greek column, ruin, cylinder]
  looks: [white, cream, grey, gray, stone, marble, tall, ancient]
ConniferCluster:
  nouns: [trees, pines, pine trees, fir trees, evergreens, evergreen, fir tree, spruce, christmas tree, christmas trees, forest, grove, woods, plant, conifers, copse]
  looks: [green, dark, pointy, pointed, tall, clustered]
Container:
  nouns: [bale, cargo box, trailer, box, crate, shipping crate, freight container, storage container, storage unit, cargo, block, boxcar, metal box, rectangle]
  looks: [blue, metal, steel, long, rectangular, ribbed, corrugated, big]
Dumpster:
  nouns: [bin, trash bin, garbage bin, rubbish bin, trash can, garbage can, waste bin, container, trash container, waste container, trash, garbage, rubbish skip, wheelie bin]
  looks: [green, teal, dark, metal, big, rectangular]
FireHydrant:
  nouns: [fire plug, water hydrant, standpipe, water pump, pump, water valve, firehydrant, plug, bollard]
  looks: [red, metal, iron, short, small, squat]
GiantPalm:
  loosely: [tree]
  nouns: [tree, plant, palmtree, tropical tree, date palm, palmetto, beach tree, island tree, banana tree, tropical plant]
  looks: [green, brown, tropical, tall, leafy, thin, giant]
GoldCone:
  nouns: [pyramid, triangle, spike, pylon, traffic cone, marker, party hat, spire, cone shape]
  looks: [gold, golden, yellow, pointy, pointed, conical, triangular, shiny]
Gorilla:
  nouns: [chimp, chimpanzee, primate, king kong, kong, animal, beast, creature, silverback, baboon, orangutan, great ape]
  looks: [black, dark, hairy, furry, big, crouching]
House:
  nouns: [structure, dwelling, residence, farmhouse, villa, cottage, hut, cabin, shack, shed, barn, bungalow, property]
  looks: [white, cream, beige, red, red-roofed, small, little]
House1:
  nouns: [structure, dwelling, residence, farmhouse, villa, cottage, hut, cabin, shack, shed, barn, townhouse, schoolhouse, property]
  looks: [red, brown, brick, black-roofed, small, little]
House2:
  nouns: [structure, dwelling, residence, farmhouse, villa, cottage, hut, cabin, shack, shed, barn, bungalow, chalet, property]
  looks: [blue, pale, brown-roofed, small, little, low]
Jet:
  nouns: [airliner, jetliner, jumbo jet, passenger plane, passenger jet, jet plane, air plane, vehicle, boeing, airbus, toy plane]
  looks: [white, blue, metal, winged, parked, big]
Ladder:
  nouns: [steps, stairs, step stool, stepstool, folding ladder, a-frame, trestle, rungs, set of steps, tool]
  looks: [grey, gray, silver, white, metal, aluminium, aluminum, folding, tall]
LionStatue:
  nouns: [animal, sculpture, monument, beast, creature, big cat, cat, sphinx, figure, figurine, animal statue, tiger]
  looks: [tan, gold, golden, brown, yellow, stone, carved]
LowPolyTree:
  nouns: [plant, maple, maple tree, elm, shade tree, deciduous tree, beech, apple tree, broadleaf, sapling]
  looks: [green, leafy, round, tall, bushy, big]
LpPine:
  nouns: [plant, spruce, spruce tree, christmas tree, xmas tree, evergreen tree, cedar, cypress, pinetree]
  looks: [green, dark, pointy, pointed, conical, triangular, tall]
Mushroom:
  nouns: [shroom, fungi, fly agaric, amanita, plant, mushroom cap, champignon, mario mushroom, food]
  looks: [red, white, spotted, spotty, dotted, round, poisonous]
OilDrum:
  nouns: [cylinder, can, oil can, canister, fuel drum, fuel barrel, steel drum, gas barrel, petrol drum, keg, container]
  looks: [red, metal, steel, round, cylindrical]
Palm1:
  loosely: [tree]
  nouns: [tree, plant, palmtree, tropical tree, date palm, palmetto, beach tree, island tree, banana tree, tropical plant]
  looks: [green, brown, tropical, tall, leafy, thin]
Palm2:
  loosely: [tree]
  nouns: [tree, plant, palmtree, tropical tree, date palm, palmetto, beach tree, island tree, banana tree, tropical plant]
  looks: [green, brown, tropical, tall, leafy, thin]
Palm3:
  loosely: [tree]
  nouns: [tree, plant, palmtree, tropical tree, date palm, palmetto, beach tree, island tree, banana tree, tropical plant, palms, palm trees, trees]
  looks: [green, brown, tropical, tall, leafy, thin]
PhoneBox:
  nouns: [phone, telephone, payphone, pay phone, kiosk, phone kiosk, telephone kiosk, phonebooth, phonebox, box, cubicle, tardis]
  looks: [red, british, english, tall, rectangular, glazed]
Pickup:
  nouns: [vehicle, lorry, ute, automobile, auto, van, jeep, suv, pick-up, flatbed, motor]
  looks: [blue, turquoise, cyan, teal, aqua, parked, small]
Pillar:
  nouns: [post, pole, pedestal, plinth, monument, structure, obelisk, roman column, greek column, ruin]
  looks: [grey, gray, beige, stone, concrete, tall, square, ancient]
Pumpkin:
  nouns: [vegetable, veggie, fruit, food, jack-o-lantern, jack o lantern, halloween pumpkin, melon, produce, ball]
  looks: [orange, round, ribbed, ripe, plump, big]
RecycleBin:
  nouns: [trashcan, waste bin, wastebasket, litter bin, recycling, recycling can, trash, garbage, container, trash container, waste container, can]
  looks: [blue, plastic, wheeled, tall, lidded]
RedFlowers:
  nouns: [bush, plant, plants, poppies, roses, tulips, rose bush, blossoms, blooms, bouquet, flower bush, flower patch, flowerbed, bunch of flowers, shrub]
  looks: [red, crimson, pink, pretty, flowering, small]
Rock:
  nouns: [rocks, stones, boulders, pebble, rock pile, pile of rocks, rock formation, outcrop, crag, lump, mound, rubble, chunk of rock]
  looks: [grey, gray, stone, granite, rough, jagged, lumpy, big]
Soldier:
  nouns: [guy, army guy, trooper, infantryman, marine, sentry, gunman, rifleman, figure, figurine, toy soldier, human, dude, bloke, warrior, statue]
  looks: [green, olive, khaki, armed, uniformed, military, standing]
SteelCube:
  nouns: [box, crate, square, steel box, steel block, iron block, metal crate, safe, ice cube, container]
  looks: [silver, grey, gray, metal, steel, metallic, shiny, square]
Stone1:
  nouns: [rocks, stones, boulders, pebble, rock pile, pile of rocks, rock formation, outcrop, crag, lump, mound, rubble, chunk of rock]
  looks: [grey, gray, stone, granite, rough, jagged, lumpy, big]
Stone2:
  nouns: [rocks, stones, boulders, pebble, rock pile, pile of rocks, rock formation, outcrop, crag, lump, mound, rubble, chunk of rock]
  looks: [grey, gray, dark, stone, granite, rough, jagged, lumpy, big]
Stone3:
  nouns: [rocks, stones, boulders, pebble, rock pile, pile of rocks, rock formation, outcrop, crag, lump, mound, rubble, chunk of rock]
  looks: [grey, gray, stone, granite, rough, jagged, lumpy, big]
StreetLamp:
  nouns: [light, light post, lightpost, lamp pole, streetlamp, pole, post, gas lamp, street lantern, park light]
  looks: [black, dark, iron, metal, tall, thin, lit]
Stump:
  nouns: [trunk, treestump, cut tree, chopped tree, dead tree, tree base, chopping block, piece of wood, wood, roots]
  looks: [brown, wooden, wood, short, low, cut, round]
Tank:
  nouns: [vehicle, panzer, battle tank, armoured vehicle, armored vehicle, army vehicle, military vehicle, cannon, artillery, war machine]
  looks: [green, olive, khaki, armoured, armored, military, metal]
Tombstone:
  nouns: [monument, memorial, grave marker, grave stone, head stone, tomb stone, slab, stone, cross, marker, stone slab]
  looks: [grey, gray, stone, granite, upright, carved, rounded]
Tower2:
  nouns: [castle, structure, building, fort, fortress, keep, rook, lookout, lookout tower, guard tower, watch tower, chess piece]
  looks: [grey, gray, brown, beige, tan, stone, tall, round, medieval]
TrafficCone:
  nouns: [triangle, marker, construction cone, parking cone, witches hat, road marker, bollard, traffic pylon, cone shape, pyramid]
  looks: [orange, white, striped, plastic, pointy, pointed, conical]
TreasureChest:
  nouns: [box, trunk, pirate chest, coffer, strongbox, loot, loot box, casket, case, toy chest, crate]
  looks: [brown, gold, golden, wooden, wood, locked]
TvTower:
  nouns: [structure, aerial, transmitter, cell tower, radio mast, signal tower, broadcast tower, eiffel tower, pylon, spire, rocket, striped tower]
  looks: [red, white, striped, metal, steel, tall, pointy]
WaterWell:
  nouns: [structure, fountain, cistern, wishing-well, waterwell, draw well, village well, water source, gazebo]
  looks: [grey, gray, red, stone, red-roofed, round, roofed]
Well:
  nouns: [structure, fountain, cistern, wishing-well, waterwell, draw well, village well, water source, gazebo]
  looks: [grey, gray, brown, beige, stone, brown-roofed, round, roofed]
Windmill:
  nouns: [structure, building, tower, turbine, wind turbine, dutch windmill, flour mill, grain mill, pinwheel, fan]
  looks: [brown, white, wooden, brick, tall, dutch]
WoodBarrel:
  nouns: [drum, cylinder, wine barrel, beer barrel, beer keg, whiskey barrel, wine cask, vat, tub, rain barrel, hogshead]
  looks: [brown, tan, wooden, wood, round, banded, cylindrical]
WoodenChair:
  nouns: [furniture, piece of furniture, stool, dining chair, kitchen chair, desk chair, seating, school chair]
  looks: [brown, tan, orange, wooden, wood, small]
YellowFlowers:
  nouns: [bush, plant, plants, sunflowers, daisies, daffodils, dandelions, buttercups, blossoms, blooms, bouquet, flower bush, flower patch, flowerbed, bunch of flowers, shrub]
  looks: [yellow, golden, pretty, flowering, bright, small]
Lake:
  nouns: [pond, water, pool, puddle, lagoon, body of water, reservoir, loch, waterhole, watering hole, patch of water]
  looks: [blue, round, wet, calm, shallow, flat]
