SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public._distributary_files (
    relation regclass NOT NULL,
    bytes bigint NOT NULL,
    hash bigint NOT NULL,
    load_id text NOT NULL,
    head bigint NOT NULL,
    complete boolean NOT NULL,
    file text NOT NULL,
    gaps text NOT NULL
);
CREATE TABLE public._distributary_tables (
    relation regclass NOT NULL,
    revision bigint NOT NULL,
    about json NOT NULL
);
CREATE TABLE public.accounts (
    id bigint NOT NULL,
    plan text
);
CREATE TABLE public.acme_orders (
    id bigint NOT NULL,
    tenant text,
    _sdc_table_version bigint
);
CREATE TABLE public.clashes (
    id bigint,
    votes__1 bigint,
    user_id bigint,
    ship_to_post_code text,
    _unmapped_data json
);
CREATE TABLE public.clicks (
    id bigint,
    page text
);
CREATE TABLE public.gaps (
    "time" timestamp with time zone,
    id bigint,
    at text
);
CREATE TABLE public.globex_orders (
    id bigint NOT NULL,
    tenant text,
    _sdc_table_version bigint
);
CREATE TABLE public.hourly (
    id bigint
);
CREATE TABLE public.kinds (
    id bigint,
    small bigint,
    large bigint,
    seen text,
    day text,
    at timestamp with time zone,
    price double precision,
    paid boolean,
    tags jsonb,
    _unmapped_data json
);
CREATE TABLE public.long (
    id bigint
);
CREATE TABLE public.mails (
    id bigint,
    message_id text NOT NULL,
    event text
);
CREATE TABLE public.piped (
    id bigint,
    via text
);
CREATE TABLE public.readings (
    id bigint,
    "timestamp" timestamp with time zone
);
CREATE TABLE public.undated (
    id bigint,
    "timestamp" text
);
CREATE TABLE public.unfinished (
    id bigint,
    via text
);
CREATE TABLE public.withheld (
    id bigint NOT NULL,
    at text,
    "time" timestamp with time zone,
    _sdc_table_version bigint
);
COPY public._distributary_files (relation, bytes, hash, load_id, head, complete, file, gaps) FROM stdin;
public.hourly	9	-4018264852449438653		0	t	hourly/00.jsonl	
public.hourly	9	1478566162544426801		0	t	hourly/01.jsonl	
public.hourly	9	-5674584352719112034		0	t	hourly/02.jsonl	
public.hourly	9	6978204173195308644		0	t	hourly/03.jsonl	
public.hourly	9	-342868029003306334		0	t	hourly/04.jsonl	
public.hourly	9	1904796508555652310		0	t	hourly/05.jsonl	
public.hourly	9	6973922699462079655		0	t	hourly/06.jsonl	
public.hourly	9	5737631675116622245		0	t	hourly/07.jsonl	
public.hourly	9	7000294081621299357		0	t	hourly/08.jsonl	
public.hourly	9	-2308209015382341166		0	t	hourly/09.jsonl	
public.hourly	10	-1639523806991533618		0	t	hourly/10.jsonl	
public.hourly	10	-3930440303105939302		0	t	hourly/11.jsonl	
public.clicks	46	2668381431270514114		0	t	clicks/1.jsonl.gz	
public.clicks	47	-4314164312325327427		0	t	clicks/2.jsonl	
public.accounts	76	7849091421824697406		0	t	accounts.jsonl	
public.mails	91	-8914731680901323399		0	t	mails.jsonl	
public.kinds	231	-6190286880033917725		0	t	kinds.jsonl	
public.clashes	131	-3107314313982043116		0	t	clashes.jsonl	
public.globex_orders	771	-2409218708718691668		0	t	orders.singer	
public.acme_orders	771	-2409218708718691668		0	t	orders.singer	
public.readings	93	-4809530343721072380		0	t	readings.jsonl	
public.undated	45	-297831059358894612		0	t	undated.jsonl	
public.gaps	156	-4553897775239774940		0	t	gaps.jsonl	36,96
public.withheld	571	-2790556350983313430		0	t	withheld.singer	315,507
public.piped	49	-2966486371650542438	2025-03-04	0	t	stdin	
public.unfinished	49	8518479458681532518		0	f	unfinished.jsonl	
public.long	1311189	5614409813045146458		1297708742580535842	t	long.jsonl	
\.
COPY public._distributary_tables (relation, revision, about) FROM stdin;
public.clicks	1	{"stream":"clicks","source":"clicks","splits":[],"may_widen":["id"]}
public.accounts	1	{"stream":"accounts","source":"accounts","splits":[],"may_widen":["id"]}
public.mails	1	{"stream":"mails","source":"mails","splits":[],"may_widen":["id"]}
public.kinds	1	{"stream":"kinds","source":"kinds","splits":[],"may_widen":["id","small","large"]}
public.clashes	1	{"stream":"clashes","source":"clashes","splits":[],"may_widen":["id","votes__1","user_id"]}
public.globex_orders	1	{"stream":"globex_orders","source":"orders","splits":[{"template":"{tenant}_{@stream}","parent":"orders","name":"globex_orders"}],"may_widen":["id"]}
public.acme_orders	1	{"stream":"acme_orders","source":"orders","splits":[{"template":"{tenant}_{@stream}","parent":"orders","name":"acme_orders"}],"may_widen":["id"]}
public.readings	1	{"stream":"readings","source":"readings","splits":[],"may_widen":["id"]}
public.undated	1	{"stream":"undated","source":"undated","splits":[],"may_widen":["id"]}
public.gaps	1	{"stream":"gaps","source":"gaps","splits":[],"may_widen":["id"]}
public.withheld	1	{"stream":"withheld","source":"withheld","splits":[],"may_widen":["id"]}
public.piped	1	{"stream":"piped","source":"piped","splits":[],"may_widen":["id"]}
public.unfinished	1	{"stream":"unfinished","source":"unfinished","splits":[],"may_widen":["id"]}
public.long	1	{"stream":"long","source":"long","splits":[],"may_widen":["id"]}
public.hourly	13	{"stream":"hourly","source":"hourly","splits":[],"may_widen":["id"]}
\.
COPY public.accounts (id, plan) FROM stdin;
2	free
1	pro
\.
COPY public.acme_orders (id, tenant, _sdc_table_version) FROM stdin;
1	acme	1741064767000
2	acme	1741064767000
\.
COPY public.clashes (id, votes__1, user_id, ship_to_post_code, _unmapped_data) FROM stdin;
1	10	1	A	{"votes__1":2,"user_id":7}
2	3	\N	\N	\N
\.
COPY public.clicks (id, page) FROM stdin;
1	/
2	/a
3	/b
3	/b
\.
COPY public.gaps ("time", id, at) FROM stdin;
2024-01-01 00:00:00+00	1	2024-01-01 00:00
2024-01-01 00:00:00+00	3	2024-01-01 00:00
2024-01-01 00:00:00+00	5	2024-01-01 00:00
\.
COPY public.globex_orders (id, tenant, _sdc_table_version) FROM stdin;
3	globex	1741064767000
\.
COPY public.hourly (id) FROM stdin;
0
1
2
3
4
5
6
7
8
9
10
11
\.
COPY public.kinds (id, small, large, seen, day, at, price, paid, tags, _unmapped_data) FROM stdin;
1	7	9007199254740993	2025-03-04 05:06:07	2025-03-04	2025-03-04 05:06:07+00	19.5	t	["a"]	\N
2	\N	1	\N	\N	\N	\N	\N	\N	{"small":"many","price":"19.90"}
\.
COPY public.long (id) FROM stdin;
0
1
2
3
4
5
6
7
8
9
10
11
12
13
14
15
16
17
18
19
\.
COPY public.mails (id, message_id, event) FROM stdin;
1	m1	sent
2	m2	sent
\.
COPY public.piped (id, via) FROM stdin;
1	pipe
2	pipe
\.
COPY public.readings (id, "timestamp") FROM stdin;
1	2025-03-04 05:06:07+00
2	2025-03-05 05:06:07+00
\.
COPY public.undated (id, "timestamp") FROM stdin;
1	2025-03-04 05:06:07
\.
COPY public.unfinished (id, via) FROM stdin;
1	file
2	file
\.
COPY public.withheld (id, at, "time", _sdc_table_version) FROM stdin;
0	2024-01-01 00:00	2024-01-01 00:00:00+00	1
2	2024-01-01 00:00	2024-01-01 00:00:00+00	2
\.
ALTER TABLE ONLY public._distributary_files
    ADD CONSTRAINT _distributary_files_pkey PRIMARY KEY (relation, bytes, hash, load_id);
ALTER TABLE ONLY public.withheld
    ADD CONSTRAINT _distributary_key_0477b8f4dc8236eb PRIMARY KEY (id);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT _distributary_key_10547653643ccdd8 PRIMARY KEY (id);
ALTER TABLE ONLY public.mails
    ADD CONSTRAINT _distributary_key_357daca24e3d4db6 PRIMARY KEY (message_id);
ALTER TABLE ONLY public.globex_orders
    ADD CONSTRAINT _distributary_key_75f7bd0626c534cd PRIMARY KEY (id);
ALTER TABLE ONLY public.acme_orders
    ADD CONSTRAINT _distributary_key_dbd71ce6085eb762 PRIMARY KEY (id);
ALTER TABLE ONLY public._distributary_tables
    ADD CONSTRAINT _distributary_tables_pkey PRIMARY KEY (relation);
CREATE INDEX _distributary_time_1b553fb405ab5d0e ON public.readings USING btree ("timestamp");
