# Invented messages.
inputs:
  - id: late-parcel
    text: "My parcel is a week late."
  - id: helmet-size
    text: "The helmet is the wrong size."
  - id: double-charge
    text: "I was charged twice!"
  - id: squeaky-brakes
    text: "My brakes squeak after one week."
  - id: scratched-frame
    text: "The frame arrived with a deep scratch."
  - id: no-pedals
    text: "There were no pedals in the box."
  - id: wrong-colour
    text: "I picked blue and you sent red."
  - id: light-dead
    text: "The front light won't charge."
  - id: lock-key
    text: "The key snapped in my new lock."
  - id: chain-slips
    text: "The chain slips on every hill."
  - id: wheel-wobble
    text: "The rear wheel wobbles badly."
  - id: not-delivered
    text: "Tracking says delivered, but nothing came."
  - id: pump-leak
    text: "The pump leaks at the hose."
  - id: discount
    text: "My discount code was not applied."
  - id: refund-wait
    text: "Still waiting for my refund. It's been a month."
  - id: torn-saddle
    text: "The saddle split on its second ride."
  - id: gloves-left
    text: "You sent me two left gloves."
  - id: battery
    text: "My e-bike battery dies after ten miles."
  - id: no-manual
    text: "No assembly instructions came with the bike."
  - id: crushed-box
    text: "The box was crushed and the fork is bent."
  - id: pannier
    text: "Your waterproof pannier soaked my laptop."
  - id: gears
    text: "I can't shift into the top three gears."
  - id: bell
    text: "the bell doesnt ring"
  - id: rack-bolts
    text: "The rack came without its bolts."
  - id: jersey-zip
    text: "The zip on my jersey broke straight away."
  - id: tube-valve
    text: "These inner tubes have the wrong valve."
  - id: old-address
    text: "You shipped it to my old address."
  - id: cancelled
    text: "Why was my purchase cancelled?"
  - id: no-email
    text: "I paid but never got a confirmation email."
  - id: rust
    text: "There's rust on the handlebar already."
  - id: kids-bike
    text: "My daughter's bike came without training wheels."
  - id: computer
    text: "The bike computer's screen stays blank."
  - id: flat-tyre
    text: "The front tyre goes flat every night."
  - id: seat-post
    text: "The seat post keeps sliding down."
  - id: mudguard
    text: "The mudguards rub against the tyres."
  - id: used-item
    text: "These shoes have clearly been worn before."
  - id: half-order
    text: "Only half of my items turned up."
  - id: shipping-fee
    text: "You promised free shipping and billed me $15."
  - id: gift-card
    text: "The gift card I bought shows a zero balance."
  - id: return-label
    text: "The return label won't scan at the post office."
  - id: creak
    text: "Something creaks whenever I pedal hard."
  - id: bottle
    text: "The water bottle drips from the lid."
  - id: child-seat
    text: "The child seat doesn't fit my frame."
  - id: grips
    text: "The grips turned sticky in the sun."
  - id: spoke
    text: "A spoke broke on my way to work."
  - id: paint
    text: "Paint is flaking off my new bike."
  - id: charger
    text: "The charger has the wrong plug."
  - id: trailer
    text: "The trailer hitch is missing."
  - id: kickstand
    text: "My kickstand folds and the bike falls over."
  - id: courier
    text: "Your courier left my bike out in the rain."
  - id: birthday
    text: "It was a birthday present and it came too late."
  - id: preorder
    text: "My pre-order has been delayed for the third time."
  - id: invoice
    text: "The invoice shows the wrong company name."
  - id: mirror
    text: "The mirror was cracked when I unpacked it."
  - id: oil-leak
    text: "Oil is leaking from the suspension fork."
  - id: folding
    text: "My folding bike won't lock open."
  - id: shorts
    text: "I asked for large shorts and got small ones."
  - id: motor
    text: "The motor cuts out without warning."
  - id: basket
    text: "The basket is much smaller than in the photo."
  - id: stranger
    text: "I received somebody else's package."
  - id: lube
    text: "The chain oil burst all over everything else."
  - id: angry
    text: "THIRD time writing. Where is my bike??"
  - id: phone-mount
    text: "The phone mount snapped on a cobbled street."
  - id: thread
    text: "The thread on the left crank is stripped."
  - id: trainer
    text: "The indoor trainer makes a grinding noise."
  - id: jacket
    text: "The rain jacket's seams are coming apart."
  - id: price
    text: "My card was billed more than the listed price."
  - id: customs
    text: "My wheels are stuck in customs."
  - id: cleats
    text: "The cleats won't clip into the pedals you sold me."
  - id: tool
    text: "The multi-tool bent the first time I used it."
  - id: buckle
    text: "The buckle on my son's helmet won't close."
  - id: exchange
    text: "I sent the tyres back and no replacement has come."
