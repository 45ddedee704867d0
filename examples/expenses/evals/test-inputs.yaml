# Invented expenses.
inputs:
  - id: march
    text: "Add up march.csv."
    files: {march.csv: "item,amount\nhotel,34\nlunch,130\n"}
  - id: april
    text: "What is the total of april.csv?"
    files: {april.csv: "item,amount\nprinting,57\nparking,28\ntrain,128\n"}
  - id: june
    text: "Here are my expenses: june.csv"
    files: {june.csv: "item,amount\ndinner,159\ntrain,4\n"}
  - id: july
    text: "Please total july.csv."
    files: {july.csv: "item,amount\nprinting,155\nlunch,30\nparking,85\nhotel,11\n"}
  - id: berlin
    text: "My receipts are in berlin.csv."
    files: {berlin.csv: "item,amount\ntaxi,142\nparking,6\n"}
  - id: lisbon
    text: "How much did I spend in lisbon.csv?"
    files: {lisbon.csv: "item,amount\ntrain,11\nprinting,139\nparking,60\n"}
  - id: seoul
    text: "Add up seoul.csv."
    files: {seoul.csv: "item,amount\nprinting,92\ncoffee,63\nhotel,177\n"}
  - id: busan
    text: "What is the total of busan.csv?"
    files: {busan.csv: "item,amount\nprinting,9\nlunch,110\n"}
  - id: oslo
    text: "Here are my expenses: oslo.csv"
    files: {oslo.csv: "item,amount\nhotel,34\nprinting,89\nparking,188\nlunch,186\n"}
  - id: paris
    text: "Please total paris.csv."
    files: {paris.csv: "item,amount\ndinner,81\ncoffee,76\nparking,154\nhotel,131\n"}
  - id: tokyo
    text: "My receipts are in tokyo.csv."
    files: {tokyo.csv: "item,amount\ndinner,66\ncoffee,107\ntaxi,110\ntrain,174\n"}
  - id: rome
    text: "How much did I spend in rome.csv?"
    files: {rome.csv: "item,amount\nparking,183\ncoffee,176\n"}
  - id: fair
    text: "Add up fair.csv."
    files: {fair.csv: "item,amount\nparking,31\ntaxi,45\ntrain,137\ncoffee,104\n"}
  - id: summit
    text: "What is the total of summit.csv?"
    files: {summit.csv: "item,amount\nprinting,124\nparking,15\ntaxi,82\n"}
  - id: workshop
    text: "Here are my expenses: workshop.csv"
    files: {workshop.csv: "item,amount\ndinner,132\nparking,62\nhotel,7\nprinting,55\n"}
  - id: offsite
    text: "Please total offsite.csv."
    files: {offsite.csv: "item,amount\ntrain,151\nprinting,94\ncoffee,121\nlunch,72\n"}
  - id: audit
    text: "My receipts are in audit.csv."
    files: {audit.csv: "item,amount\ntaxi,37\ntrain,136\nparking,147\ncoffee,56\n"}
  - id: launch
    text: "How much did I spend in launch.csv?"
    files: {launch.csv: "item,amount\ntaxi,149\ntrain,145\nlunch,55\n"}
  - id: training
    text: "Add up training.csv."
    files: {training.csv: "item,amount\ndinner,92\ntrain,4\nlunch,141\nprinting,142\n"}
  - id: retreat
    text: "What is the total of retreat.csv?"
    files: {retreat.csv: "item,amount\nparking,62\ntrain,166\ncoffee,49\ntaxi,144\n"}
  - id: mina
    text: "Here are my expenses: mina.csv"
    files: {mina.csv: "item,amount\nlunch,69\ndinner,12\ntaxi,176\ncoffee,22\n"}
  - id: jonas
    text: "Please total jonas.csv."
    files: {jonas.csv: "item,amount\ntaxi,7\ntrain,75\n"}
  - id: sofia
    text: "My receipts are in sofia.csv."
    files: {sofia.csv: "item,amount\ncoffee,163\ntaxi,51\n"}
  - id: omar
    text: "How much did I spend in omar.csv?"
    files: {omar.csv: "item,amount\ncoffee,44\ntaxi,69\nhotel,139\n"}
  - id: lena
    text: "Add up lena.csv."
    files: {lena.csv: "item,amount\ncoffee,186\nparking,79\n"}
  - id: hugo
    text: "What is the total of hugo.csv?"
    files: {hugo.csv: "item,amount\nparking,33\ntrain,10\ndinner,83\n"}
  - id: nora
    text: "Here are my expenses: nora.csv"
    files: {nora.csv: "item,amount\nparking,70\ntrain,31\nhotel,68\n"}
  - id: ivan
    text: "Please total ivan.csv."
    files: {ivan.csv: "item,amount\ntrain,61\ncoffee,8\nprinting,105\ntaxi,41\n"}
  - id: aiko
    text: "My receipts are in aiko.csv."
    files: {aiko.csv: "item,amount\nlunch,184\ntrain,133\n"}
  - id: pablo
    text: "How much did I spend in pablo.csv?"
    files: {pablo.csv: "item,amount\ndinner,119\ncoffee,61\nhotel,138\nprinting,170\n"}
  - id: spring
    text: "Add up spring.csv."
    files: {spring.csv: "item,amount\ndinner,151\nparking,86\n"}
  - id: autumn
    text: "What is the total of autumn.csv?"
    files: {autumn.csv: "item,amount\ndinner,36\ntaxi,58\nparking,16\nlunch,82\n"}
  - id: sales
    text: "Here are my expenses: sales.csv"
    files: {sales.csv: "item,amount\nhotel,80\nlunch,44\n"}
  - id: design
    text: "Please total design.csv."
    files: {design.csv: "item,amount\ncoffee,147\nhotel,13\ntaxi,155\n"}
  - id: support
    text: "My receipts are in support.csv."
    files: {support.csv: "item,amount\nprinting,184\nhotel,163\n"}
  - id: legal
    text: "How much did I spend in legal.csv?"
    files: {legal.csv: "item,amount\ntaxi,29\ntrain,56\nhotel,150\nlunch,176\n"}
  - id: cairo
    text: "Add up cairo.csv."
    files: {cairo.csv: "item,amount\ntrain,174\nprinting,103\ntaxi,79\n"}
  - id: lima
    text: "What is the total of lima.csv?"
    files: {lima.csv: "item,amount\nprinting,106\ntaxi,76\nlunch,8\ncoffee,44\n"}
  - id: quito
    text: "Here are my expenses: quito.csv"
    files: {quito.csv: "item,amount\nparking,148\ndinner,38\n"}
  - id: delhi
    text: "Please total delhi.csv."
    files: {delhi.csv: "item,amount\ndinner,176\nhotel,28\nlunch,101\n"}
  - id: hanoi
    text: "My receipts are in hanoi.csv."
    files: {hanoi.csv: "item,amount\nparking,128\ndinner,140\nprinting,64\ncoffee,20\n"}
  - id: dublin
    text: "How much did I spend in dublin.csv?"
    files: {dublin.csv: "item,amount\ntaxi,46\nprinting,141\nhotel,58\nparking,72\n"}
  - id: vienna
    text: "Add up vienna.csv."
    files: {vienna.csv: "item,amount\ncoffee,91\nlunch,33\ndinner,78\n"}
  - id: prague
    text: "What is the total of prague.csv?"
    files: {prague.csv: "item,amount\nprinting,152\nhotel,145\n"}
  - id: boston
    text: "Here are my expenses: boston.csv"
    files: {boston.csv: "item,amount\nparking,108\ntaxi,22\n"}
  - id: denver
    text: "Please total denver.csv."
    files: {denver.csv: "item,amount\nlunch,91\ndinner,33\nhotel,161\n"}
  - id: austin
    text: "My receipts are in austin.csv."
    files: {austin.csv: "item,amount\ndinner,61\ntaxi,148\ncoffee,24\nparking,72\n"}
  - id: sydney
    text: "How much did I spend in sydney.csv?"
    files: {sydney.csv: "item,amount\ncoffee,33\nprinting,121\ndinner,74\n"}
